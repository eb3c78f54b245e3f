# glmnet on a table whose columns are the outcome, the weight, a fold for each repeat, and the features.
# Rscript glmnet.R record|time|predict TABLE prints JSON.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.matrix(read.csv(arguments[2]))
y <- table[, "y"]
w <- table[, "w"]
folds <- table[, grep("^fold", colnames(table)), drop = FALSE] + 1
x <- table[, grep("^x", colnames(table))]

record <- function(family, weights) {
  largest <- glmnet(x, y, family = family, weights = weights)$lambda[1]
  grid <- largest * 0.01^(0:99 / 99)
  cv <- cv.glmnet(x, y, family = family, weights = weights, foldid = folds[, 1], lambda = grid, thresh = 1e-10)
  path <- glmnet(x, y, family = family, weights = weights, lambda = grid[1:41], thresh = 1e-16, maxit = 1e8)
  at <- function(index) {
    beta <- path$beta[, index]
    list(lambda = grid[index], intercept = path$a0[[index]], columns = I(which(beta != 0) - 1), values = I(beta[beta != 0]))
  }
  list(fits = lapply(c(16, 41), at), largest = largest, mean = signif(cv$cvm[1:60], 5), error = signif(cv$cvsd[1:60], 4),
       minimum = cv$index[1] - 1, one_se = cv$index[2] - 1)
}

result <- switch(arguments[1],
  record = list(logistic = record("binomial", rep(1, length(y))), squared = record("gaussian", rep(1, length(y))),
                weighted = record("binomial", w)),
  time = {
    run <- function() cv.glmnet(x, y, family = "binomial", foldid = folds[, 1])
    fit <- run()
    list(seconds = min(replicate(5, sum(system.time(run())[1:2]))), lambda = fit$lambda.min)
  },
  predict = t(apply(folds, 2, function(fold) {
    set.seed(0)
    probability <- numeric(length(y))
    for (k in unique(fold)) {
      inner <- numeric(sum(fold != k))
      inner[order(y[fold != k], runif(length(inner)))] <- rep_len(1:5, length(inner))
      fit <- cv.glmnet(x[fold != k, ], y[fold != k], family = "binomial", foldid = inner)
      probability[fold == k] <- predict(fit, x[fold == k, ], s = "lambda.min", type = "response")
    }
    probability
  }))
)
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = 10))
