from foldwise.sorting.arrays cimport clear, rows, single
from foldwise.sorting.index cimport look_up, post
from foldwise.sorting.lessons cimport Past
from foldwise.sorting.neighbours cimport descend_softmax, tally_likeness
from foldwise.sorting.signals cimport Choice

cpdef add_lesson(Past past, long number, long lessons, tokens, earlier, long folder, double time, double weight)
