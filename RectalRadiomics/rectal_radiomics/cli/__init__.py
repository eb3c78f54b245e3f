"""The rectal-radiomics command."""
