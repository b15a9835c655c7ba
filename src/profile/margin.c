#include "profile/margin.h"

#include "base/util.h"
#include <math.h>

/* Beyond this, more degrees of freedom narrow a margin by little, and cost time in each row. */
enum { MOST_DEGREES = 200, HALVINGS = 36 };

/* The chance that |t| exceeds sqrt(degrees) * tan(angle): Abramowitz and Stegun, 26.7.3 and 4. */
static double student_tails(double angle, size_t degrees)
{
	bool is_odd = degrees % 2;
	double cosine = cos(angle), term = is_odd ? cosine : 1, sum = 0;
	for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return 1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

static double normal_tails(double z, size_t degrees)
{
	(void)degrees;
	return erfc(z / M_SQRT2);
}

/* Where, between 0 and `high`, the tails have shrunk to `risk`. */
static double solve(double (*tails)(double, size_t), size_t degrees, double high, double risk)
{
	double low = 0;
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;
		*(tails(middle, degrees) > risk ? &low : &high) = middle;
	}
	return (low + high) / 2;
}

double sm_margin_of_runs(const struct sm_spread *spreads, const size_t *runs, double risk)
{
	double deviations = 0, inverse_runs = 0;
	for (int side = 0; side < 2; side++) {
		double count = (double)runs[side], sum = spreads[side].sum;
		deviations += fmax(spreads[side].squares - sum * sum / count, 0);
		inverse_runs += 1 / count;
	}
	size_t degrees = runs[0] + runs[1] - 2, capped = SM_MIN(degrees, (size_t)MOST_DEGREES);
	double t = sqrt((double)capped) * tan(solve(student_tails, capped, M_PI_2, risk));
	return t * sqrt(deviations / (double)degrees * inverse_runs);
}

double sm_margin_of_variance(double variance, double risk)
{
	return solve(normal_tails, 0, 16, risk) * sqrt(variance);
}
