from bigmost.locations import WORKFLOW


include: WORKFLOW


rule all:
    """The default target: the same as `report`."""
    input:
        rules.report.output,
