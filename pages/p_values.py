from pages.ui import panels
from pages.ui.explorer import explore

explore("backward", "forward", "stepwise", "significance", panels={"Candidates": panels.candidates})
