// A model's parameters, and the derivatives of a row's log-probability in each class with respect to them.
//
// Categories have the logs of their odds; Poisson counts the log of their mean; normal columns their means, variances
// and covariances, in standard units. A column in any other code counts as normal. The gate's coefficients come first.
#pragma once

#include <memory>
#include <vector>

#include "engine/model/model.h"
#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {

class ParameterScores {
 public:
  static constexpr size_t kFixed = SIZE_MAX;

  // A run of a class's own scores: those of one column, or of all that are jointly normal.
  struct Group {
    enum class Kind : uint8_t { kCategories, kPoisson, kNormal, kJoint };

    Kind kind;
    uint32_t column;   // Unless it is joint.
    uint32_t feature;  // The same.
    size_t first;
    size_t size;
  };

  // The model must outlive this object.
  explicit ParameterScores(const Model& model);

  size_t parameters() const { return parameters_; }
  size_t terms() const { return terms_; }  // Without covariates, the constant alone.
  size_t gate_size() const { return (set_->statistics.classes() - 1) * terms_; }
  size_t own_size() const { return own_size_; }
  const std::vector<Group>& groups() const { return groups_; }
  const std::vector<RealFeature>& joint() const { return joint_; }

  // For each of a class's own scores: its parameter, which classes may share; or kFixed for the commonest value of a
  // column, and for an estimate on the boundary.
  std::span<const size_t> places(size_t k) const { return {places_.data() + k * own_size_, own_size_}; }
  // For each again: a probability, a mean or a variance. A joint group has its means, and then its lower triangle.
  std::span<const double> estimates(size_t k) const { return {estimates_.data() + k * own_size_, own_size_}; }

  // For the rows of a tile that begins at `start`, laid out as [row][own score].
  void own_scores(const Block& block, size_t start, size_t rows, size_t k, double* scores) const;

  // What the joint columns add to complete_information(): the lower triangle of the precision of the row's known cells,
  // and then a 1.
  size_t precision_size() const { return joint_.empty() ? 0 : joint_.size() * (joint_.size() + 1) / 2 + 1; }
  void precision_terms(const Block& block, size_t row, size_t k, double* terms) const;
  // The information that class k would have on a numeric group if its members were known, as a square matrix.
  // `precisions` has the sums of the products of their precision_terms().
  std::vector<double> complete_information(const Group& group, size_t k, std::span<const double> precisions) const;

 private:
  void add_group(Group::Kind kind, uint32_t column, uint32_t feature, size_t size);
  void find_groups();
  void add_estimates(const Group& group, size_t k);
  void add_places(const Group& group, size_t k);
  const double* known_precision(const Block& block, size_t row, size_t k, std::vector<double>& cells) const;
  void joint_scores(const Block& block, size_t row, size_t k, double* scores) const;

  const ColumnSet* set_;
  size_t terms_;
  size_t parameters_;
  size_t own_size_ = 0;
  std::vector<Group> groups_;
  std::vector<RealFeature> joint_;
  std::vector<Ellipsoid> ellipsoids_;
  bool shared_ = false;  // Whether the classes share their variances.
  std::vector<size_t> places_;
  std::vector<double> estimates_;
};

}  // namespace sortal
