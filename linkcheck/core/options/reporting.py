"""Options that are not stored with a job, because they are read where it is submitted or its report is written."""

LOOK_OPTIONS = ("title", "logo", "append")  # how a report looks
LOCAL_OPTIONS = ("accepted", *LOOK_OPTIONS)
