/* statistics.h: what $statistic(moments, which) can give. */
#pragma once

typedef enum {
    /* Of Moments. */
    STATISTIC_VAR_POP,
    STATISTIC_VAR_SAMP,
    STATISTIC_STDDEV_POP,
    STATISTIC_STDDEV_SAMP,
    /* Of HigherMoments. */
    STATISTIC_SKEWNESS,
    STATISTIC_KURTOSIS,
    STATISTIC_KURTOSIS_POP,
    /* Of Comoments. */
    STATISTIC_COVAR_POP,
    STATISTIC_COVAR_SAMP,
    STATISTIC_CORR,
    STATISTIC_SLOPE,
    STATISTIC_INTERCEPT,
    STATISTIC_R2,
    STATISTIC_AVG_X,
    STATISTIC_AVG_Y,
    STATISTIC_SXX,
    STATISTIC_SYY,
    STATISTIC_SXY
} Statistic;
