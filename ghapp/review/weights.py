"""What each signal adds to the log odds of a candidate that has no single record, such as a list's.

They were fitted to comments on the tuning repositories, as docs/accuracy.md describes. Counts enter as logarithms.
"""

BIAS = -0.7  # set so that a score of 0.75 is where comments begin to be worth their noise
WEIGHTS = {
    # How much of the group the place lists
    "siblings": 0.28,
    "share_of_all": 0.52,
    "lists_all": 0.59,  # of the nearest siblings
    "lists_nearest": 0.87,
    # Its track record. Being late costs nothing, because late is not optional.
    "on_time": 0.74,  # changes in which it gained a sibling as soon as the source did
    "together": 1.7,  # the share of its latest changes that also edited the source's folder
    # What sort of place it is
    "like_source": -1.43,
    "same_file": -1.0,  # raised from the fitted -1.76, so that a spotless record is enough
    "in_function": -0.99,
    "in_declarations": 0.68,
    "others_lacking": -0.44,  # names that many files share are not any one's list
    # What sort of entry it is
    "lookup": 0.8,
    "local_name": -0.83,
    "old_name": -0.82,  # the code had it before this change
    "source_lacks": -0.81,  # the source's own list of the siblings leaves it out too
    # What the change did
    "written_in_prose": -0.44,  # the author has documented it somewhere
    "others_listed": -0.23,  # other new entries got there, so this one was probably left out on purpose
    "change_size": -0.37,
}
