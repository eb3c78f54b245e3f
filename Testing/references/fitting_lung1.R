# Records R's Cox fits on the lung1 patients, which support.reference_cases.lung1_survival writes as a CSV file.
#   Rscript Testing/references/fitting_lung1.R lung1.csv > Testing/references/fitting_lung1.json
suppressMessages({library(survival); library(glmnet); library(jsonlite)})

table <- read.csv(commandArgs(TRUE)[1])
x <- as.matrix(table[-(1:2)])
y <- Surv(table$years, table$died)
lasso <- cv.glmnet(x, y, family = "cox", foldid = rep_len(1:5, nrow(x)), thresh = 1e-13, maxit = 1e7, nlambda = 40,
                   lambda.min.ratio = 1e-4^(39 / 99))
few <- data.frame(x[, 1:4])
cox <- coxph(y ~ ., few, control = coxph.control(eps = 1e-11))
curve <- summary(survfit(cox, few[1, ], conf.type = "log-log"), times = c(1, 3, 5))

cat(toJSON(list(
  lambda = lasso$lambda.min,
  curve = lasso$cvm[1:25] - lasso$cvm[1],
  standardised = as.numeric(coef(lasso, s = "lambda.min")) * unname(apply(x, 2, sd)),
  survival = list(probability = curve$surv, lower = curve$lower, upper = curve$upper)
), digits = 10, auto_unbox = TRUE), "\n", sep = "")
