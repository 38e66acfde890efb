// The constants of the search, each with its reason. Work is counted in about nanoseconds of one core.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sortal::tuning {

// ---- Samples and effort

// Enough for a few dozen distinct classes, and quick enough to search many times.
inline constexpr uint64_t kFirstRows = 2048;
// Each sample costs four times the last, so all before it add a third.
inline constexpr uint64_t kGrowth = 4;
// Larger than this, a pass over a sample costs much as one over the table does.
inline constexpr double kLargestSampleBytes = 32e6;
// At normal effort the budget grows with the packed table up to about a second, and then more slowly, as reading does.
// On real tables more work finds more parts, but no better classes.
inline constexpr double kLeastBudget = 2e8;
inline constexpr double kBudgetPerByte = 200;
inline constexpr double kUsualBudget = 1.2e9;
inline constexpr double kLargeBudgetPerByte = 8;
// For a search that is to find the last bit: a wait that nobody minds, and many times what reading the table took.
inline constexpr double kFullBudget = 2.4e9;
inline constexpr double kFullBudgetPerByte = 100;
// Links are chosen anew on each sample. With less than this, even a quick search would end on too small a one.
inline constexpr double kBudgetsWithLinks = 2;
inline constexpr double kFewestBudgetsWithLinks = 1;
// A round that gains this share of all that the classes save earns its work back, and others in proportion.
inline constexpr double kShareWorthARound = 0.1;
inline constexpr double kMostRoundsEarned = 4;
// Classes that save less than this for each row have hardly been found yet, so every round earns its work back.
inline constexpr double kFaintNatsARow = 0.15;
// With all that it earns, a search has at most so many full budgets.
inline constexpr double kMostBudgets = 3;
// A round that is under way ends at this multiple of the budget.
inline constexpr double kOverrun = 1.3;
// A larger sample is drawn only if the budget has room for so many passes over it.
inline constexpr double kPassesOnASample = 30;
// What is spent on all rows, after the last gain, in looking for another.
inline constexpr double kIdleWork = 2e7;
// What a larger sample may cost when nothing suggests that it is needed.
inline constexpr double kCheckWork = 2e7;
// One class may mean only that the sample was too small to show any.
inline constexpr double kOneClassCheckWork = 4e8;
// A team's members search alone for this long: long enough to differ, short enough to share what they find.
inline constexpr double kWorkAlone = 1e9;
// Up to this many rows, a partition may do best to part two equal rows, so they are not collapsed.
inline constexpr size_t kRowsKeptApart = 16;

// ---- EM

// Responsibilities below e^-8 do not repay the time to count them: on real tables they save a ten-thousandth of a nat a
// row. The few passes at the end go further.
inline constexpr float kSearchReach = 8;
inline constexpr float kFinishingReach = 10;
// A class with less than half a row is dropped.
inline constexpr double kLeastMass = 0.5;
// A trial goes on while its gap to the target is within this many of its latest gains.
inline constexpr double kGainsToTarget = 25;
// EM that has not paid by then seldom does.
inline constexpr int kMostTrialSteps = 40;
inline constexpr int kMostSettlingSteps = 60;

// ---- Splits and merges

// One vector of classes.
inline constexpr size_t kMostWays = 16;
// What is left of a larger crowd is divided in a later round.
inline constexpr size_t kMostWaysInACrowd = 512;
// With more classes, merges that need a trial are left to dissolve().
inline constexpr size_t kFewClasses = 16;
// Seeds in a class's own metric find thin parallel classes; raw ones find those that stand out in many columns.
inline constexpr double kWhitenedSeeds = 0.5;
// Exact costs are worked out for this many of a class's nearest.
inline constexpr size_t kPartners = 5;
// Roles may change, and make a later merge pay for earlier ones.
inline constexpr size_t kStepsPastBest = 16;
// Classes are distinct when joining them costs the data this many times what it saves in assignments.
inline constexpr double kDistinct = 2.5;
// Forced merges take this share of the classes at a time, and end once the length is so far above the best, for a row.
inline constexpr double kForcedShare = 0.15;
inline constexpr double kHopelessNatsARow = 0.03;
// A row with less than this in a class is left out of its trials.
inline constexpr float kLeastShare = 0.01F;
// A class with fewer rows than this in the sample may really be several, or part of another.
inline constexpr double kWellSampled = 48;

// ---- Structure

// Components are proposed again after so many rounds, if the classes have gained this much for each row since.
inline constexpr uint64_t kRoundsBetweenRevisions = 8;
inline constexpr double kRevisionGainARow = 0.05;
// On a later sample, a proposal that starts so far behind is given up. Among many classes, it gets so many steps of EM.
inline constexpr double kFarBehindNatsARow = 1;
inline constexpr int kStepsOfABriefTrial = 3;
// Links are also tried from so many fresh starts, until this much has been spent on them in all.
inline constexpr size_t kFreshForms = 6;
inline constexpr double kWorkOnFreshForms = 5e8;
// Fresh classes without a joint component are given up if they still lack this share of what it saves.
inline constexpr double kShareLeftToMakeUp = 0.25;
// A late component is followed by rounds worth this share of the budget, in which the classes come to suit it.
inline constexpr double kBudgetAfterLateGain = 0.5;
// For given labels, components are chosen on this many rows. Links need more, since each class has its own.
inline constexpr uint64_t kLabelledRows = 8192;
inline constexpr uint64_t kLinkedRows = 65536;

// ---- Joining parts into classes

// Each row of a sample is linked to its nearest. The sample is smaller where its distances would have more terms.
inline constexpr size_t kNeighbours = 10;
inline constexpr uint64_t kJoiningRows = 4096;
inline constexpr uint64_t kJoiningRowsIfStable = 640;
inline constexpr uint64_t kJoiningRowsForAPart = 80;
inline constexpr double kJoiningTerms = 1e9;
inline constexpr size_t kMostCoordinates = 512;
// In deviations: an outlier lies no farther out.
inline constexpr double kFarthest = 6;
// The share of their mean variance that is added to the parts' covariance, so that a thin direction cannot rule.
inline constexpr double kRidge = 0.5;
// Chance would spread the links of two groups over the whole table, or over so many pairs of their size if that is
// less. Otherwise the more classes a table had, the more of them would be joined.
inline constexpr double kPairsAround = 6;
// A border's strength is its links over those of chance, times its height and this, since links count across any
// valley.
inline constexpr double kLeastHeight = 0.1;
inline constexpr double kStrongBorder = 0.3;
// A valley beside a part of so many rows, or of this share of a small table, is filled halfway to this height.
inline constexpr double kDoubtfulRows = 20;
inline constexpr double kDoubtfulShare = 0.02;
inline constexpr double kDoubtfulHeight = 0.6;
// A part with less than this share of the usual class's mass is a fragment, and needs only a weak border.
inline constexpr double kFragment = 0.05;
inline constexpr double kWeakBorder = 0.1;
// Nothing is joined if half the links would still cross between classes, or this share of those that chance would give.
inline constexpr double kBlurredOfChance = 0.6;
// Parts that pay on a third of the rows are real, and are joined only above this height. Two equal normals that are
// three deviations apart have 0.64.
inline constexpr double kNoValley = 0.85;
// No continuum runs through a valley below this.
inline constexpr double kDeepValley = 0.35;
// Nor through a border whose rows have e^this times the room of those at the lower peak.
inline constexpr double kMostRoomOnABorder = 1.4;
// The mean height that makes any isolated groups a continuum: this, and the second over the number of parts less one.
inline constexpr double kFlat = 0.76;
inline constexpr double kFlatForFewParts = 0.19;
// A thin chain needs less, since its few rows make ripples, and the less the more joints it has. It is thin if few of
// its links run between parts.
inline constexpr double kFlatChain = 0.5;
inline constexpr double kFlatForFewJoints = 0.3;
inline constexpr double kThinShare = 0.07;
inline constexpr double kFlatForThickness = 5;

// A chain's parts grow in number so slowly that they can pay on a third of the rows. Where that is cheap, it is looked
// for.
inline constexpr size_t kFewestInAChain = 4;
inline constexpr size_t kMostDimensionsOfAChain = 8;
inline constexpr double kFlatIfStable = 0.14;

}  // namespace sortal::tuning
