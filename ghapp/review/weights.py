"""What each signal adds to the log odds of a candidate that has no single record, such as a list's.

They were fitted to first pushes of the tuning repositories, as docs/accuracy.md describes. Counts enter as logarithms.
A weight whose fitted sign went against what the signal means was set to 0, or left out.
"""

BIAS = -0.25  # set so that a score of 0.75 is where comments begin to be worth their noise
WEIGHTS = {
    # How much of the group the place lists
    "siblings": 0.49,
    "share": 0.2,  # of the nearest siblings
    "share_of_all": 0.25,
    "lists_all": 0.51,
    "lists_nearest": 0.6,
    # Its track record: stretches of history in which new siblings reached it, never did, or did so late
    "followed": 0.23,
    "left": -0.06,
    "late": 0.0,  # late is not optional
    # What sort of place it is
    "like_source": -0.83,
    "same_file": -0.38,
    "in_code": -0.4,
    "in_function": -0.45,
    "in_declarations": 0.39,
    "in_generated": 0.55,
    "further_list": 0.33,  # another list in that file has the entry
    "others_lacking": -0.49,  # names that many files share are not any one's list
    # What sort of entry it is
    "file": 0.22,
    "lookup": 0.16,
    "lookup_in_data": 0.35,
    "known_elsewhere": -0.08,
    # What the change did
    "written_widely": 0.1,
    "written_in_prose": -0.58,  # the author has documented it somewhere
    "edited": -0.26,
    "others_listed": -0.31,  # other new entries got there, so this one was probably left out on purpose
    "missing": -0.25,
    "change_size": -0.13,
}
