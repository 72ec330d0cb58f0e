# Every setting of the workflow, with its default. The sizes are the papers'.
# A preset or a config of your own need hold only what it changes: see docs/configuration.md.

version: 1 # of this file's format

studies: [topk, lamp, inversion] # the studies to run
