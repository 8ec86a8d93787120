"""The works that a report may cite, by how its text names them."""

REFERENCES = {
    "Benjamini and Hochberg, 1995": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing. Journal of the Royal Statistical Society B 57, 289–300."
    ),
    "Breiman et al., 1984": (
        "Breiman L, Friedman JH, Olshen RA, Stone CJ (1984). Classification and Regression Trees. Wadsworth."
    ),
    "Cox, 1972": (
        "Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical Society B 34, "
        "187–220."
    ),
    "Duan, 1983": (
        "Duan N (1983). Smearing estimate: a nonparametric retransformation method. Journal of the "
        "American Statistical Association 78, 605–610."
    ),
    "Efron et al., 2004": (
        "Efron B, Hastie T, Johnstone I, Tibshirani R (2004). Least angle regression. Annals of "
        "Statistics 32, 407–499."
    ),
    "Grambsch and Therneau, 1994": (
        "Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on weighted "
        "residuals. Biometrika 81, 515–526."
    ),
    "Heinze et al., 2018": (
        "Heinze G, Wallisch C, Dunkler D (2018). Variable selection – a review and recommendations for "
        "the practicing statistician. Biometrical Journal 60, 431–449."
    ),
    "Hoerl and Kennard, 1970": (
        "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal problems. "
        "Technometrics 12, 55–67."
    ),
    "Holm, 1979": (
        "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
        "Statistics 6, 65–70."
    ),
    "MacKinnon et al., 2023": (
        "MacKinnon JG, Nielsen MØ, Webb MD (2023). Fast and reliable jackknife and bootstrap methods for "
        "cluster-robust inference. Journal of Applied Econometrics 38, 671–694."
    ),
    "Meinshausen and Bühlmann, 2010": (
        "Meinshausen N, Bühlmann P (2010). Stability selection. Journal of the Royal Statistical Society "
        "B 72, 417–473."
    ),
    "Rao and Scott, 1984": (
        "Rao JNK, Scott AJ (1984). On chi-squared tests for multiway contingency tables with cell "
        "proportions estimated from survey data. Annals of Statistics 12, 46–60."
    ),
    "Shah and Samworth, 2013": (
        "Shah RD, Samworth RJ (2013). Variable selection with error control: another look at stability "
        "selection. Journal of the Royal Statistical Society B 75, 55–80."
    ),
    "Steyerberg et al., 2010": (
        "Steyerberg EW, Vickers AJ, Cook NR, et al. (2010). Assessing the performance of prediction "
        "models: a framework for traditional and novel measures. Epidemiology 21, 128–138."
    ),
    "Sur et al., 2019": (
        "Sur P, Chen Y, Candès EJ (2019). The likelihood ratio test in high-dimensional logistic regression "
        "is asymptotically a rescaled chi-square. Probability Theory and Related Fields 175, 487–558."
    ),
    "Tibshirani, 1996": (
        "Tibshirani R (1996). Regression shrinkage and selection via the lasso. Journal of the Royal "
        "Statistical Society B 58, 267–288."
    ),
    "Wold et al., 2001": (
        "Wold S, Sjöström M, Eriksson L (2001). PLS-regression: a basic tool of chemometrics. "
        "Chemometrics and Intelligent Laboratory Systems 58, 109–130."
    ),
    "Yuan and Lin, 2006": (
        "Yuan M, Lin Y (2006). Model selection and estimation in regression with grouped variables. "
        "Journal of the Royal Statistical Society B 68, 49–67."
    ),
    "Zou, 2006": (
        "Zou H (2006). The adaptive lasso and its oracle properties. Journal of the American Statistical "
        "Association 101, 1418–1429."
    ),
    "Zou and Hastie, 2005": (
        "Zou H, Hastie T (2005). Regularization and variable selection via the elastic net. Journal of "
        "the Royal Statistical Society B 67, 301–320."
    ),
}


def cited_in(text: str) -> list[str]:
    return [work for name, work in REFERENCES.items() if name in text]
