# Run by record_statistics.py, which passes a folder of tables. Writes statistics_synthetic.csv and statistics.json.
suppressPackageStartupMessages({library(pROC); library(rms); library(survival)})
set.seed(1)

# Rounded, so that scores and times have ties.
synthetic <- function(n = 90) {
  a <- round(rnorm(n), 1)
  stage <- sample(0:2, n, replace = TRUE, prob = c(0.12, 0.5, 0.38))
  death <- rexp(n, exp(0.6 * a + 0.3 * stage) / 30)
  lost <- runif(n, 5, 70)
  data.frame(y = rbinom(n, 1, plogis(a + 0.5 * stage - 1.2)), a, b = round(a + 0.4 + rnorm(n), 1),
             c = round(rexp(n), 2), stage, time = ceiling(pmin(death, lost)), event = as.integer(death <= lost))
}

with_ends <- function(value, error) value + c(0, -1, 1) * qnorm(0.975) * error
wilson <- function(hits) c(mean(hits), prop.test(sum(hits), length(hits), correct = FALSE)$conf.int)

# Refitted from its own solution, since glm takes the covariance from the step before the last.
logistic <- function(formula, d) {
  fit <- glm(formula, binomial, d, control = glm.control(epsilon = 1e-13))
  glm(formula, binomial, d, start = coef(fit))
}

discrimination <- function(d) {
  a <- roc(d$y, d$a, direction = "<", quiet = TRUE)
  b <- roc(d$y, d$b, direction = "<", quiet = TRUE)
  test <- roc.test(a, b, method = "delong")
  points <- coords(a, "all")
  points <- points[is.finite(points$threshold), ]
  list(auc = as.numeric(ci.auc(a))[c(2, 1, 3)],
       bootstrap = as.numeric(ci.auc(a, method = "bootstrap", boot.n = 4000, progress = "none"))[c(1, 3)],
       difference = c(auc(a) - auc(b), test$conf.int, test$p.value),
       youden = points$threshold[which.max(round(points$sensitivity + points$specificity, 12))])
}

classification <- function(d) {
  a <- d$a > median(d$a)
  b <- d$b > median(d$b)
  right_a <- a == d$y
  right_b <- b == d$y
  moves <- improveProb(plogis(as.numeric(scale(d$b))), plogis(as.numeric(scale(d$a))), d$y)
  list(sensitivity = wilson(a[d$y == 1]), specificity = wilson(!a[d$y == 0]),
       ppv = wilson(d$y[a] == 1), npv = wilson(d$y[!a] == 0),
       mcnemar = binom.test(sum(right_a & !right_b), sum(right_a != right_b))$p.value,
       kappa = unname(psych::cohen.kappa(table(a, b))$confid[1, c(2, 1, 3)]),
       nri = with_ends(moves$nri, moves$se.nri))
}

regression <- function(d) {
  d$logit <- 0.8 * as.numeric(scale(d$a)) - 0.5
  fit <- logistic(y ~ a + c + factor(stage), d)
  line <- logistic(y ~ logit, d)
  shift <- logistic(y ~ offset(logit), d)
  list(coefficients = unname(coef(fit)), errors = unname(sqrt(diag(vcov(fit)))),
       log_likelihood = as.numeric(logLik(fit)),
       stage_p = anova(logistic(y ~ factor(stage), d), test = "Chisq")[2, 5],
       slope = with_ends(coef(line)[[2]], sqrt(vcov(line)[2, 2])),
       intercept = with_ends(coef(shift)[[1]], sqrt(vcov(shift)[1, 1])),
       brier = val.prob(plogis(d$logit), d$y, pl = FALSE)[["Brier"]])
}

nomogram_points <- function(d) {
  d$stage <- factor(d$stage)
  distribution <<- datadist(d)
  options(datadist = "distribution")
  axes <- nomogram(lrm(y ~ a + c + stage, d, eps = 1e-10), a = range(d$a), c = range(d$c),
                   fun = plogis, fun.at = mean(d$y) + c(-0.02, 0.02), funlabel = "risk", lp.at = seq(-9, 9))
  list(a = unname(axes$a$points), c = unname(axes$c$points), stage = unname(axes$stage$points),
       totals = axes$lp$x, logits = axes$lp$x.real)
}

baseline <- function(d) {
  lapply(list(a = d$a, c = d$c), function(x) list(
    t = t.test(x ~ d$y)$p.value, "Mann-Whitney" = wilcox.test(x ~ d$y, exact = FALSE)$p.value
  )) |> c(list(stage = list(
    "chi-square" = suppressWarnings(chisq.test(d$stage, d$y, correct = FALSE)$p.value),
    Fisher = fisher.test(d$stage, d$y)$p.value
  )))
}

time_to_event <- function(d) {
  fit <- coxph(Surv(time, event) ~ a + c + factor(stage), d, control = coxph.control(eps = 1e-11))
  index <- concordance(Surv(time, event) ~ a, d, reverse = TRUE)
  curve <- summary(survfit(Surv(time, event) ~ 1, d), times = quantile(d$time, c(0.25, 0.5, 0.75)))
  list(coefficients = unname(coef(fit)), errors = unname(sqrt(diag(vcov(fit)))),
       concordance = with_ends(index$concordance, sqrt(index$var)),
       times = curve$time, survival = curve$surv, low = curve$lower, high = curve$upper,
       log_rank = pchisq(survdiff(Surv(time, event) ~ stage, d)$chisq, 2, lower.tail = FALSE))
}

# The stage serves as the site. A pair weighs one over its site's size when each patient weighs the root of that.
within_sites <- function(d) {
  size <- ave(d$y, d$stage, FUN = length)
  by_site <- sapply(split(d, d$stage), function(s) c(as.numeric(auc(s$y, s$a, direction = "<", quiet = TRUE)),
                                                     sum(s$y), sum(1 - s$y)))
  area <- concordance(y ~ a + strata(stage), d, weights = 1 / sqrt(size))$concordance
  variance <- (area * (1 - area) + (by_site[2, ] - 1) * (area / (2 - area) - area^2) +
                 (by_site[3, ] - 1) * (2 * area^2 / (1 + area) - area^2)) / (by_site[2, ] * by_site[3, ])
  list(auc = area, heterogeneity = metafor::rma(by_site[1, ], variance, method = "FE")$QEp)
}

targets <- function(d) {
  points <- coords(roc(d$y, d$a, direction = "<", quiet = TRUE), "all")
  list(sensitivity = max(points$threshold[round(points$sensitivity, 12) >= 0.8]),
       specificity = min(points$threshold[round(points$specificity, 12) >= 0.8]))
}

smooth_calibration <- function(d) {
  d$logit <- 0.8 * as.numeric(scale(rank(d$a))) - 0.5
  knots <- quantile(d$logit, c(0.1, 0.5, 0.9))
  fit <- logistic(y ~ rcspline.eval(logit, knots, inclx = TRUE), d)
  ends <- predict(fit, data.frame(logit = quantile(d$logit, c(0.01, 0.99))), se.fit = TRUE)
  list(first = plogis(with_ends(ends$fit[[1]], ends$se.fit[[1]])),
       last = plogis(with_ends(ends$fit[[2]], ends$se.fit[[2]])))
}

over_time <- function(d) {
  fit <- coxph(Surv(time, event) ~ a + c + factor(stage), d, control = coxph.control(eps = 1e-11))
  times <- unname(quantile(d$time, c(0.25, 0.5, 0.75), type = 1)) + 0.5
  risk <- matrix(plogis(as.numeric(scale(d$a))), nrow(d), length(times))
  scores <- riskRegression::Score(list(risk), Surv(time, event) ~ 1, d, times = times, null.model = FALSE, se.fit = FALSE)
  list(hazards = unname(cox.zph(fit)$table[, "chisq"]), hazards_p = unname(cox.zph(fit)$table[, "p"]),
       times = times, auc = scores$AUC$score$AUC, brier = scores$Brier$score$Brier,
       concordance_within = concordance(Surv(time, event) ~ a + strata(stage), d, reverse = TRUE)$concordance,
       log_rank_within = pchisq(survdiff(Surv(time, event) ~ I(a > median(a)) + strata(stage), d)$chisq, 1,
                                lower.tail = FALSE))
}

record <- function(d) {
  icc <- function(columns) psych::ICC(d[columns], lmer = FALSE)$results$ICC[2:3]
  found <- list(discrimination = discrimination(d), classification = classification(d), regression = regression(d),
                nomogram = nomogram_points(d), baseline = baseline(d), within_sites = within_sites(d),
                targets = targets(d), smooth_calibration = smooth_calibration(d),
                icc = list(ab = icc(c("a", "b")), abc = icc(c("a", "b", "c"))))
  if ("time" %in% names(d)) c(found, list(survival = time_to_event(d), over_time = over_time(d))) else found
}

write.csv(synthetic(), "statistics_synthetic.csv", row.names = FALSE, quote = FALSE)
files <- c(synthetic = "statistics_synthetic.csv")
for (file in list.files(commandArgs(TRUE), full.names = TRUE)) files[[sub("\\.csv$", "", basename(file))]] <- file
packages <- c("base", "pROC", "rms", "Hmisc", "survival", "psych", "metafor", "riskRegression")
recorded <- c(list(versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE)),
              lapply(files, function(file) record(read.csv(file))))
jsonlite::write_json(recorded, "statistics.json", digits = I(12), auto_unbox = TRUE, pretty = TRUE)
