# Writes events.json, the reference answers for counts and survival. Run from this folder:
#   Rscript make_events.R
# Needs survival, glmnet (>= 5.0), MASS and jsonlite. It also writes absences.csv, which is MASS's quine.
suppressMessages({library(survival); library(glmnet)})
tight <- list(epsilon = 1e-13, maxit = 100)
wald <- function(fit, ...) unname(coef(summary(fit, ...)))
kept <- function(fit) I(attr(terms(fit), "term.labels"))
in_turn <- function(n) (seq_len(n) - 1) %% 10 + 1

lasso <- function(x, y, family, lambdas, ...) {
  path <- function(rows, offset = NULL, ...) glmnet(
    x[rows, ], if (is.null(dim(y))) y[rows] else y[rows, ], family, offset = offset[rows], lambda = lambdas,
    control = list(thresh = 1e-16), ...)
  list(path = path, lambdas = lambdas, coefficients = t(as.matrix(coef(path(TRUE, ...)))),
       net = t(as.matrix(coef(path(TRUE, alpha = 0.4, ...)))))
}

# ---- Counts with an exposure, and no overdispersion ----
ins <- read.csv("../../sample_data/insurance.csv")
for (name in c("District", "Group", "Age")) ins[[name]] <- factor(ins[[name]], sort(unique(ins[[name]]), method = "radix"))
fit <- glm(Claims ~ District + Group + Age + offset(log(Holders)), poisson, ins, control = tight)
x <- model.matrix(fit)[, -1]
lambdas <- c(8, 3, 1, 0.3, 0.05)
cv <- cv.glmnet(x, ins$Claims, family = "poisson", offset = log(ins$Holders), lambda = lambdas,
                foldid = in_turn(64), control = list(thresh = 1e-16))
insurance <- list(
  wald = wald(fit), deviance = deviance(fit), aic = AIC(fit), bic = BIC(fit), fitted = unname(fitted(fit)),
  drop_p = drop1(fit, test = "LRT")[-1, "Pr(>Chi)"], step_bic = kept(step(fit, k = log(64), trace = 0)),
  lasso = c(lasso(x, ins$Claims, "poisson", lambdas, offset = log(ins$Holders))[-1], list(cv = cv$cvm, se = cv$cvsd)))

# ---- Overdispersed counts ----
write.csv(MASS::quine, "absences.csv", row.names = FALSE, quote = FALSE)
quasi <- glm(Days ~ Eth + Sex + Age + Lrn, quasipoisson, MASS::quine, control = tight)
plain <- update(quasi, family = poisson)
dispersion <- summary(quasi)$dispersion
f_test <- function(term) anova(update(quasi, paste(". ~ . -", term)), quasi, test = "F")[2, c("F", "Pr(>F)")]
absences <- list(
  wald = wald(quasi), dispersion = dispersion, qaic = -2 * c(logLik(plain)) / dispersion + 2 * plain$rank,
  f_tests = unname(as.matrix(do.call(rbind, lapply(c("Eth", "Sex", "Age", "Lrn"), f_test)))),
  step_qaic = kept(step(plain, k = 2 * dispersion, trace = 0)),
  smaller_se = wald(update(plain, . ~ Eth), dispersion = dispersion)[, 2])

# ---- Survival. In whole months most times are tied ----
days <- read.csv("../../sample_data/gbsg.csv")[-1]
months <- transform(days, rfstime = ceiling(rfstime / 30), grade = factor(grade))
exact <- coxph.control(eps = 1e-11, iter.max = 100)
survival_answers <- function(d, times) {
  fit <- coxph(Surv(rfstime, status) ~ ., d, control = exact, model = TRUE)
  w <- 1 + seq_len(nrow(d)) %% 4
  weighted <- coxph(Surv(rfstime, status) ~ ., d, weights = w, control = exact, model = TRUE)
  x <- model.matrix(fit); y <- Surv(d$rfstime, d$status)
  answer <- lasso(x, y, "cox", c(0.15, 0.08, 0.03, 0.01, 0.002), cox.ties = "efron")
  # cv.glmnet scores its folds by Breslow's deviance whatever the fit, so its steps are taken here with Efron's.
  by_fold <- sapply(1:10, function(k) {
    train <- in_turn(nrow(d)) != k
    beta <- coef(answer$path(train, cox.ties = "efron"))
    deviance <- function(rows) coxnet.deviance(as.matrix(x[rows, ] %*% beta), y[rows, ], std.weights = FALSE, cox.ties = "efron")
    deviance(TRUE) - deviance(train)
  })
  list(
    wald = wald(fit)[, c(1, 3, 4, 5)], aic = AIC(fit), bic = BIC(fit), log_lik = fit$loglik,
    concordance = fit$concordance[["concordance"]], zph = unname(head(cox.zph(fit)$table, -1)),
    drop_p = drop1(fit, test = "Chisq")[-1, "Pr(>Chi)"], step_aic = kept(step(fit, trace = 0)),
    step_bic = kept(step(fit, k = log(fit$nevent), trace = 0)),
    risk = unname(predict(fit, d[1:5, ], type = "risk", reference = "zero") / exp(sum(colMeans(x) * coef(fit)))),
    times = times, survival = unname(t(summary(survfit(fit, d[1:5, ]), times = times)$surv)),
    kaplan_meier = summary(survfit(y ~ 1), times = times)$surv,
    weighted = list(coefficients = unname(coef(weighted)), concordance = weighted$concordance[["concordance"]],
                    survival = unname(t(summary(survfit(weighted, d[1:5, ]), times = times)$surv))),
    lasso = c(answer[-1], list(cv = rowSums(by_fold) / nrow(d))))
}
# Without ties, cv.glmnet itself is the reference.
untied <- Surv(days$rfstime + seq_len(nrow(days)) / 1000, days$status)
untied_cv <- function(measure) cv.glmnet(
  as.matrix(days[1:8]), untied, family = "cox", lambda = c(0.15, 0.08, 0.03, 0.01, 0.002), cox.ties = "efron",
  foldid = in_turn(nrow(days)), type.measure = measure, control = list(thresh = 1e-16))

jsonlite::write_json(
  list(insurance = insurance, absences = absences,
       days = survival_answers(days, c(365, 1000, 2000)), months = survival_answers(months, c(12, 30, 60)),
       untied = list(cv = untied_cv("deviance")$cvm, se = untied_cv("deviance")$cvsd, concordance = untied_cv("C")$cvm)),
  "events.json", digits = I(12), auto_unbox = TRUE)
