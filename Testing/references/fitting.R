# Records what R gives for the fits behind a stored model, on made-up patients.
#   Rscript Testing/references/fitting.R > Testing/references/fitting.json
suppressMessages({library(survival); library(glmnet); library(rms); library(sva); library(jsonlite)})
set.seed(1)

n <- 90
x <- round(matrix(rnorm(n * 8), n) + rnorm(n) * 0.6, 3)
x[, 3] <- round(60 + 10 * x[, 3])
lives <- rexp(n, 0.15 * exp(0.8 * x[, 1] - 0.6 * x[, 2] + 0.03 * (x[, 3] - 60)))
leaves <- runif(n, 1, 9)
years <- ceiling(4 * pmin(lives, leaves)) / 4 # in quarters, so that many are tied
died <- as.numeric(lives <= leaves)
weights <- sample(c(0.5, 1, 2), n, replace = TRUE)
patients <- data.frame(years, died, a = x[, 1], b = x[, 2], age = x[, 3], shift = x[, 4] / 2)
new <- data.frame(a = 0.7, b = -0.4, age = 71)

cox <- coxph(Surv(years, died) ~ a + b + age, patients)
curve <- summary(survfit(cox, new, conf.type = "log-log"), times = c(1, 3, 5))
weighted <- coxph(Surv(years, died) ~ a + b + offset(shift), patients, weights = weights, robust = FALSE)
harrell <- cph(Surv(years, died) ~ a + b + age, patients, surv = TRUE, eps = 1e-9)

folds <- rep_len(1:5, n)
lasso <- cv.glmnet(x, Surv(years, died), family = "cox", foldid = folds, thresh = 1e-14)

site <- rep(1:3, c(40, 30, 20))
raw <- round(x * matrix(exp(rnorm(24, 0, 0.3)), 3)[site, ] + matrix(rnorm(24), 3)[site, ], 3)
invisible(capture.output(harmonised <- t(suppressMessages(ComBat(t(raw), site)))))

cat(toJSON(list(
  versions = sapply(c("survival", "glmnet", "rms", "sva"), function(p) as.character(packageVersion(p)), simplify = FALSE),
  x = x, years = years, died = died, weights = weights, folds = folds - 1, site = site, raw = raw,
  cox = list(coefficients = unname(coef(cox)), covariance = unname(vcov(cox)), log_likelihood = cox$loglik[2]),
  survival = list(probability = curve$surv, lower = curve$lower, upper = curve$upper),
  rms = sapply(c(1, 3, 5), function(t) unname(Survival(harrell)(t, predict(harrell, new)))),
  weighted = list(coefficients = unname(coef(weighted)), covariance = unname(vcov(weighted))),
  score = apply(x, 2, function(column) coxph(Surv(years, died) ~ column)$score),
  lasso = list(lambda = lasso$lambda.min, coefficients = as.numeric(coef(lasso, s = "lambda.min"))),
  harmonised = round(harmonised, 6)
), digits = 10, auto_unbox = TRUE), "\n", sep = "")
