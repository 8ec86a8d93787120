from pages.ui import panels
from pages.ui.explorer import explore

explore("pac", panels={"Steps": panels.steps, "Candidates": panels.candidates})
