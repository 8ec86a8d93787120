# Times one R peer: Rscript peers.R PEER FILE. The file holds doubles: n, p, X by column, y and 100 lambdas.
# Prints the least seconds of up to 15 runs, the peak megabytes, and the answer.
args <- commandArgs(trailingOnly = TRUE)
con <- file(args[2], "rb")
doubles <- function(k) readBin(con, "double", k)
n <- doubles(1); p <- doubles(1)
X <- matrix(doubles(n * p), n, p, dimnames = list(NULL, paste0("x", 1:p)))
y <- doubles(n); lambdas <- doubles(100)
close(con)

first_ten <- function(method) {
  fit <- leaps::regsubsets(X, y, nvmax = if (n > p) p else 50, method = method, really.big = TRUE)
  sort(fit$vorder[2:11] - 2)
}
cv_error <- function(outcome = y, ...) {
  min(glmnet::cv.glmnet(X, outcome, lambda = lambdas, foldid = (1:n - 1) %% 10 + 1, ...)$cvm)
}
kept_by_step <- function(full) {
  as.integer(sub("x", "", attr(terms(step(full, direction = "backward", trace = 0)), "term.labels"))) - 1
}
frame <- data.frame(X)
loo_hits <- function(columns) {
  A <- cbind(1, X[, columns, drop = FALSE]); family <- binomial()
  start <- glm.fit(A, y, family = family)$coefficients
  sum(vapply(1:n, function(i) {
    beta <- glm.fit(A[-i, , drop = FALSE], y[-i], start = start, family = family)$coefficients
    (sum(A[i, ] * beta) > 0) == y[i]
  }, TRUE))
}
peer <- switch(args[1],
  backward = function() first_ten("backward"),
  forward = function() first_ten("forward"),
  resamples = function() {
    kept <- replicate(1000, {
      i <- sample.int(n, (n + p + 1) %/% 2)
      leaps::regsubsets(X[i, ], y[i], nvmax = p, method = "backward")$vorder[2]
    })
    1 - tabulate(kept - 1, p) / 1000
  },
  subsets = function() leaps::regsubsets(X, y, nvmax = p, really.big = TRUE)$ress[-1, 1],
  lasso = function() cv_error(),
  logistic_lasso = function() cv_error(family = "binomial", type.logistic = "modified.Newton"),
  stabsel = function() {
    shares <- stabs::stabsel(X, y, stabs::glmnet.lasso, q = 20, cutoff = 0.75, papply = lapply)$max
    sort(order(-shares)[1:2]) - 1
  },
  poisson_step = function() kept_by_step(glm(y ~ ., poisson, frame)),
  cox_step = function() kept_by_step(survival::coxph(survival::Surv(abs(y), y > 0) ~ ., frame)),
  poisson_lasso = function() cv_error(family = "poisson"),
  cox_lasso = function() cv_error(survival::Surv(abs(y), y > 0), family = "cox"),
  loo = function() {
    kept <- 1:p; hits <- c()
    while (length(kept) > 1) {
      trial <- vapply(seq_along(kept), function(j) loo_hits(kept[-j]), 0)
      hits <- c(hits, max(trial)); kept <- kept[-which.max(trial)]
    }
    hits
  })

megabytes <- function(column, ...) sum(gc(...)[, column])
before <- megabytes(2, reset = TRUE); times <- c()
sink(nullfile())
while (length(times) < 15 && sum(times) < 3) {
  start <- Sys.time()
  answer <- suppressWarnings(peer())
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
sink()
cat(format(c(min(times), megabytes(ncol(gc())) - before, answer), digits = 12), "\n")
