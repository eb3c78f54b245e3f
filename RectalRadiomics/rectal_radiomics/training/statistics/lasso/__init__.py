"""The LASSO, with glmnet's objective and its grid of penalties."""
