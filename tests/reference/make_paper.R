# Writes paper.json, the reference figures for the paper table. Run from this folder:
#   Rscript make_paper.R
# Needs survival and jsonlite.
library(survival)
tight <- list(epsilon = 1e-14, maxit = 100)
sorted <- function(x) factor(x, sort(unique(x), method = "radix"))

# Estimates with Wald's intervals, and Wald's test of each whole term.
figures <- function(fit, unit = exp, df = Inf) {
  b <- coef(fit); V <- vcov(fit); term <- attr(model.matrix(fit), "assign")
  margin <- qt(0.975, df) * sqrt(diag(V))
  test <- function(t) {
    own <- term == t
    pf(c(b[own] %*% solve(V[own, own], b[own])) / sum(own), sum(own), df, lower.tail = FALSE)
  }
  list(estimates = unname(unit(cbind(b, b - margin, b + margin))[term > 0, ]), p = sapply(1:max(term), test))
}
abalone <- transform(read.csv("../../sample_data/abalone.csv"), Sex = sorted(Sex))
trial <- transform(read.csv("indo_rct.csv"), y = outcome == "1_yes")
claims <- transform(read.csv("../../sample_data/insurance.csv"), District = sorted(District), Group = sorted(Group), Age = sorted(Age))
gbsg <- transform(read.csv("../../sample_data/gbsg.csv"), grade = factor(grade))
linear <- lm(Rings ~ Sex + Length + Height, abalone)

jsonlite::write_json(list(
  linear = figures(linear, identity, df.residual(linear)),
  logistic = figures(glm(y ~ age + type + rx, binomial, trial, control = tight)),
  without_site_4 = figures(glm(y ~ site + rx, binomial, subset(trial, site != "4_Case"), control = tight)),
  poisson = figures(glm(Claims ~ District + Group + Age + offset(log(Holders)), poisson, claims, control = tight)),
  cox = figures(coxph(Surv(rfstime, status) ~ grade + log2(nodes) + hormon, gbsg, control = coxph.control(eps = 1e-11)))
), "paper.json", digits = I(12))
