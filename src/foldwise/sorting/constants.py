"""The numbers that kernels share, or that size their arrays. The build writes them into the machine code."""

# A token is 28 bits of hash, 2 of field and 2 of frequency (once, twice, up to four times, more).
FIELDS = 4
BODY, SUBJECT, PEOPLE, KEY = range(FIELDS)
MAX_TOKENS = 500  # Of one message.
WORD_SLOTS = 1024  # For finding a repeated word: well above the most words taken from one text.

# Keys name groups of mail that tend to go to one place. They are the first tokens, in this order.
KEYS = 9
ALL, SENDER, CIRCLE, AUDIENCE, DOMAIN, PATTERN, SERIES, THREAD, THREAD_ROOT = range(KEYS)
GROUPS = KEYS - 1  # The thread's two keys make one group.
SLOW_DECAY = 0.95  # From one of a group's lessons to the one before.

# The index.
DEPTH = 64  # Postings kept for a token; a power of two.
EFFORT = 3000  # Postings read for a message, after which only rare tokens count.
RARE = 12
MAX_POSTINGS = EFFORT + DEPTH + RARE * MAX_TOKENS  # The most that a message can read.
HASH, COUNT, START = range(3)  # Columns of the table. A token's count is 0 only in an empty slot.
# Places in `sizes`: how much of the table and of the postings is in use. At FREE + n is the end of
# the latest spare block of n postings, and each spare block holds the end of the one before.
TOKENS, POSTINGS, FREE = range(3)

# Lessons and folders.
GONE, LEFT = 0, 1  # The first two folders: a sink for unlearned lessons, and unfiled mail.
RIVALS = 2
NAME_WORDS = 4
NAME_SLOTS = 8192  # For finding a folder's name among a message's words; a power of two.

# Signals, and the ranker.
SHORTLIST = 8  # Words' votes are counted in the eight bytes of one integer.
ALL_FOLDERS = SHORTLIST  # The place of a group's totals.
SIGNALS = 29 + 4 * KEY + 7 * GROUPS
SOFTMAX = 2  # Its place among the signals.
UNIT = 8192  # A signal of 1 is stored as this: choices are kept until their outcome is known.
WIDTH = 64
# The weights are one matrix: the first layer and its bias, the second and its bias, then the output.
FIRST_BIAS = SIGNALS
SECOND = FIRST_BIAS + 1
SECOND_BIAS = SECOND + WIDTH
OUTPUT = SECOND_BIAS + 1

# The budget.
# A guess's outcome. Only RIGHT and WRONG are evidence: LAIN mail was never filed, and EXCUSED is old news.
OPEN, RIGHT, WRONG, LAIN, EXCUSED = range(5)
SETTLED = 3  # After a window of evidence for each ease, the one for settled habits.
SIGNS = 6  # Ways in which a message can look filed or kept.
WINDOW = 1000  # Guesses that count as evidence: the latest.
LEVELS = 256  # Steps of confidence.
LEAST_CONFIDENCE = 0.375  # Below it nothing is moved, whatever the budget.
