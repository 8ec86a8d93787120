from pages.ui.explorer import explore

explore("lasso")
