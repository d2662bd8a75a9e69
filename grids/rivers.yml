# chaoslib sweep 12 --grid grids/rivers.yml
# A verdict and a backtest for each gauge, which is downloaded once. For your own files, write instead:
#   source: {files: "rivers/*.csv"}
#   column: flow
source: [USGS-01421000, USGS-02232400, USGS-06191500, USGS-11427000]
start: 1990
end: 2020
