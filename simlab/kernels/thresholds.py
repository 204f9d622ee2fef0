"""Where one numerical route hands over to another, each threshold with its reason.

Those of accuracy say when a quick route's answer is kept. Those of cost choose between routes
that give the same answer, and were found by timing both. Compiled kernels hold their own copies.
"""

# Accuracy. The trace of an inverse bounds how far rounding errors grow in a solve.
SHORTCUT_ERROR = 1e-8  # the largest bound on relative error at which a shortcut is trusted
SQUARES_ERROR = 1e-11  # the same for a sum of squared errors that is taken from moments
BASIS_ERROR = 1e-10  # a basis from a Gram matrix must be this close to orthonormal
GRAM_TRACE = 1e6  # at a unit diagonal: beyond it, normal equations lose too many digits
COMPRESSED_TRACE = 1e5  # beyond it a split all but loses a direction, and is built from its rows
HESSIAN_TRACE = 1e7  # of the first Hessian, in a basis of all rows: beyond it a split loses rank
DWARFED = 1e-5  # a training set with less than this share of the spread of y is fitted alone
DEPENDENT_COLUMN = 1e-10  # a column this close to the span of others, by its length, lies in it
WEAKEST_PENALTY = 1e5  # n C: beyond it, conjugate gradients are accurate only in a basis
INEXACT_STEPS = 10  # without a penalty, a fit that needs more may be separated

# Cost: compiled kernels against BLAS and LAPACK.
WIDEST = 66  # columns: with more, BLAS is faster than lanes
WIDEST_CHOLESKY = 64  # columns: with more, LAPACK's factorisation beats the batched one
FEWEST_GRAM_ENTRIES = 8192  # of a design: with fewer, BLAS is as quick, and needs no compiling
LONGEST_GRAM = 500  # rows: with more, subtracting the held-out rows beats summing the rest
FEW_DELETED = 32  # rows for each deleted one: with so many, subtracting sums beats a product
SUBTRACTED_GRAM = 4  # the same for a Gram matrix
LARGEST_DELETION = 0.85  # rows of a wide block, over the rank: with more, solve by columns
FEWEST_LANES = 5  # wide systems a dataset: with fewer, LAPACK beats lanes that stand empty
WIDEST_LANES = 256  # columns: with more, eight systems leave the cache, and LAPACK always wins

# Cost: one algorithm against another.
RIDGE_ENTRIES = 500_000  # of X: with more, forming a basis is most of the work
RIDGE_PATH = 3  # values: a longer path is cheaper through eigenvectors
SCALED_PATH = 600  # values times columns: the same, where no two splits can share eigenvectors
RIDGE_FITS = 12  # so many factorisations cost about as much as the eigenvectors
LASSO_COLUMNS = 80  # for each value on the path: from so many on, descent beats the active set
LASSO_ROWS = 2000  # with more, it does so from half as many columns on, as it needs no basis
LOGISTIC_SIZE = 500  # with more rows and columns, a basis costs more than it saves
WEAK_CORRELATION = 1.5  # a column's summed squared correlations: with less, so it does at any size
LOGISTIC_FITS = 40  # but more fits than this always repay a basis
HESSIAN_COLUMNS = 16  # with no more, a Hessian is cheaper than conjugate gradients at any n
HESSIAN_COST = 1e6  # n d^2: beyond it, conjugate gradients are cheaper
