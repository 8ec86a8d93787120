from pages.ui import panels
from pages.ui.explorer import explore

explore("pac", panel=("Steps", panels.steps_and_candidates))
