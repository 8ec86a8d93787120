from pages.ui import lineup, panels
from pages.ui.explorer import explore

explore(*lineup.SEARCHES, panels={"Candidates": panels.candidates})
