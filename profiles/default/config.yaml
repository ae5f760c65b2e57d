cores: all
# Redo whatever an interrupted run left unfinished.
rerun-incomplete: true
