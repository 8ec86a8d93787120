from core import SEARCHES
from pages.ui import panels
from pages.ui.explorer import explore

explore(*SEARCHES, panel=("Candidates", panels.with_steps(panels.candidates)))
