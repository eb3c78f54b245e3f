"""Each command's flags. These import nothing heavy, so that the help is instant."""
