#include "kernels/components/network/networks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/base/errors.h"
#include "kernels/components/network/choice.h"
#include "kernels/components/network/network_fit.h"
#include "kernels/components/network/row_kernels.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

using SharedCells = std::shared_ptr<const std::vector<NodeCells>>;

// A class's network with its tables, and its columns' probabilities when taken alone.
struct FittedNetwork {
  Network network;
  SharedCells cells;
  std::vector<std::vector<double>> log_alone = {};
};

// The look-ups already score a network's columns as if independent. This adds the difference.
class NetworkScorer final : public TileScorer {
 public:
  NetworkScorer(const Schema& schema, std::vector<FittedNetwork> classes) : classes_(std::move(classes)) {
    for (const auto& [network, cells, alone] : classes_) {
      std::vector<FamilyScores>& families = families_.emplace_back(cells->size());
      for (size_t node = 0; node < families.size(); ++node) {
        const NodeCells& own = (*cells)[node];
        families[node].cells = own.size;
        families[node].scores.resize(std::max<size_t>(own.size, 32));
        for (size_t cell = 0; cell < own.size; ++cell)
          families[node].scores[cell] =
              static_cast<float>(std::log(network.nodes[node].probabilities[cell]) - alone[node][cell % own.values()]);
        for (size_t i = own.members.size(); i-- > 0;)
          families[node].members.push_back(schema.categorical()[network.nodes[own.members[i]].feature]);
      }
    }
  }

  void add(const Block& block, size_t start, size_t rows, size_t /*lanes*/, float* scores) const override {
    for (size_t k = 0; k < classes_.size(); ++k) {
      const auto& [network, cells, alone] = classes_[k];
      float own[kTileRows] = {};
      add_family_scores(families_[k], block, start, own);
      if (const uint64_t incomplete = incomplete_rows(network, block, start); incomplete != 0) {
        NetworkSums sums(network, *cells);
        for (size_t row = 0; row < rows; ++row) {
          if ((incomplete >> row & 1) == 0) continue;
          sums.hold(block, start + row);
          double score = sums.log_probability();
          for (size_t node = 0; node < alone.size(); ++node)
            score -= sums.values()[node] == NetworkSums::kMissing ? 0 : alone[node][sums.values()[node]];
          own[row] = static_cast<float>(score);
        }
      }
      for (size_t row = 0; row < rows; ++row) scores[k * kTileRows + row] += own[row];
    }
  }
  bool by_class() const override { return true; }

 private:
  std::vector<FittedNetwork> classes_;
  std::vector<std::vector<FamilyScores>> families_;
};

// A class's own sums: its rows under each network of the pool, the nats that draws of missing cells took, and counts.
class NetworkSummer final : public TileSummer {
 public:
  NetworkSummer(std::vector<FittedNetwork> classes, std::vector<size_t> places, size_t pool, double counts_grid)
      : classes_(std::move(classes)), places_(std::move(places)), pool_(pool), nats_grid_(counts_grid * 0x1p12) {}

  void add(const TileClasses& tile) const override {
    for (const TileClasses::Class& own : tile.classes) {
      const FittedNetwork& fitted = classes_[own.label];
      const uint64_t incomplete = incomplete_rows(fitted.network, tile.block, tile.start);
      std::optional<NetworkSums> sums;
      double* counts = own.own + pool_ + 1;
      TileWeight complete[kTileRows];
      size_t count = 0;
      for (const TileWeight& row : own.rows) {
        own.own[places_[own.label]] += row.weight;
        if ((incomplete >> row.row & 1) == 0) {
          complete[count++] = row;
          continue;
        }
        if (!sums) sums.emplace(fitted.network, *fitted.cells);
        own.own[pool_] +=
            Rounding::to_grid(row.weight * sums->complete_row(tile.block, tile.start + row.row), nats_grid_);
        for (size_t node = 0; node < fitted.cells->size(); ++node)
          counts[(*fitted.cells)[node].first + sums->cell(node)] += row.weight;
      }
      count_tile_families(fitted.network, *fitted.cells, tile.block, tile.start, {complete, count}, counts);
    }
  }

 private:
  std::vector<FittedNetwork> classes_;
  std::vector<size_t> places_;
  size_t pool_;
  double nats_grid_;
};

class NetworkConditionals final : public Conditionals {
 public:
  NetworkConditionals(std::vector<Code> codes, std::vector<FittedNetwork> classes,
                      std::vector<std::vector<Marginal>> alone)
      : codes_(std::move(codes)), classes_(std::move(classes)), alone_(std::move(alone)) {
    for (const Code& code : codes_) column_of_[code.categorical] = code.column;
  }

  Marginal given(uint32_t code, size_t k, const Block& block, size_t row) const override {
    const std::vector<Network::Node>& nodes = classes_[k].network.nodes;
    const size_t node =
        std::find_if(nodes.begin(), nodes.end(),
                     [&](const Network::Node& own) { return own.feature == codes_[code].categorical; }) -
        nodes.begin();
    Marginal marginal = alone_[k][code];
    if (node == nodes.size()) return marginal;
    NetworkSums sums(classes_[k].network, *classes_[k].cells);
    sums.hold(block, row);
    std::vector<double>& odds = marginal.probabilities;
    for (size_t value = 0; value < odds.size(); ++value) {
      sums.values()[node] = static_cast<int32_t>(value);
      odds[value] = sums.log_probability();
    }
    const double top = *std::max_element(odds.begin(), odds.end());
    for (double& value : odds) value = std::exp(value - top);
    return marginal;
  }

  void draw(size_t k, Random& random, std::span<double> values) const override {
    const Network& network = classes_[k].network;
    NetworkSums sums(network, *classes_[k].cells);
    for (size_t node = 0; node < network.nodes.size(); ++node) {
      const double value = values[column_of_.at(network.nodes[node].feature)];
      if (!std::isnan(value)) sums.values()[node] = static_cast<int32_t>(value);
    }
    sums.complete(random);
    for (size_t node = 0; node < network.nodes.size(); ++node)
      values[column_of_.at(network.nodes[node].feature)] = sums.values()[node];
  }

 private:
  std::vector<Code> codes_;
  std::vector<FittedNetwork> classes_;
  std::vector<std::vector<Marginal>> alone_;
  std::map<uint32_t, uint32_t> column_of_;
};

std::vector<Code> linked_codes(const Schema& schema, const std::vector<PooledNetwork>& pool) {
  std::vector<uint8_t> linked(schema.categorical().size());
  for (const PooledNetwork& one : pool) {
    for (const Network::Node& node : one.network.nodes) {
      if (node.feature < linked.size()) linked[node.feature] = 1;
    }
  }
  std::vector<Code> codes = Categories::codes_of_categories(schema);
  std::erase_if(
      codes, [&](const Code& code) { return linked[code.categorical] == 0 || code.covers != Code::Covers::kValues; });
  if (codes.empty() || std::ssize(codes) != std::count(linked.begin(), linked.end(), 1))
    throw InputError("its networks do not fit its columns");
  return codes;
}

class Networks final : public Component {
 public:
  Networks(const Schema& schema, Categories::Prior prior, std::vector<PooledNetwork> pool, double description)
      : Component(schema),
        alone_(schema, linked_codes(schema, pool), std::move(prior)),
        pool_(std::move(pool)),
        description_(description),
        code_of_(schema.categorical().size()) {
    codes_ = alone_.codes();
    for (uint32_t code = 0; code < codes_.size(); ++code) code_of_[codes_[code].categorical] = code;
    for (const PooledNetwork& one : pool_) {
      const std::vector<NodeCells>& cells =
          *cells_.emplace_back(std::make_shared<std::vector<NodeCells>>(lay_out(schema, one.network)));
      check_tables(one.network, cells);
      if (!cells.empty()) most_cells_ = std::max(most_cells_, cells.back().first + cells.back().size);
      work_.score += 0.15 * static_cast<double>(cells.size()) / static_cast<double>(pool_.size());
      work_.fit += (400 * static_cast<double>(cells.size()) + constraint_work(one.network, cells)) /
                   static_cast<double>(pool_.size());
    }
    work_.sum = 10 + 12 * work_.score;
  }

  const char* family() const override { return kNetworks; }
  bool joint() const override { return true; }
  Record save() const override {
    Record record = alone_.save();
    record["description"] = {description_};
    for (const PooledNetwork& one : pool_) {
      record["descriptions"].push_back(one.description);
      record["savings"].push_back(one.saving);
      append_network(one.network, record["links"], record["probabilities"]);
    }
    return record;
  }

  size_t slots() const override { return pool_.size() + 1 + most_cells_; }
  bool needs_guess(const Background& /*background*/) const override { return true; }
  void start_sums(size_t k, double* own) const override { own[std::min(k, pool_.size() - 1)] = kTrace; }
  std::shared_ptr<const TileSummer> summer(const Classes& guess, const Rounding& rounding) const override {
    std::vector<FittedNetwork> classes;
    std::vector<size_t> places;
    for (size_t k = 0; k < guess.size(); ++k) {
      places.push_back(place_of(guess[k]));
      // Only missing cells need the class's own tables.
      const auto complete = [&](const Code& code) {
        const CategoricalFeature& feature = schema().categorical()[code.categorical];
        return guess[k].table[feature.slot + feature.values] >= guess[k].mass() * (1 - 1e-9);
      };
      classes.push_back(std::all_of(codes_.begin(), codes_.end(), complete)
                            ? FittedNetwork{pool_[places[k]].network, cells_[places[k]]}
                            : fitted(guess[k], Fitting::kRough));
    }
    return std::make_shared<NetworkSummer>(std::move(classes), std::move(places), pool_.size(), rounding.counts);
  }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    std::vector<double> alone(codes_.size());
    alone_.add_costs(sums, codes, alone.data());
    const size_t place = place_of(sums);
    double nats = sums.mass() > 0 ? pool_[place].description : 0;
    if (has_counts(sums)) {
      Network network = pool_[place].network;
      const std::vector<double> linked = fit_network(*cells_[place], counts(sums), pseudocounts(network), network);
      for (size_t node = 0; node < linked.size(); ++node) alone[code_of_[network.nodes[node].feature]] = linked[node];
      nats += sums.own[pool_.size()];
    } else {
      for (size_t other = 0; other < pool_.size(); ++other) nats -= sums.own[other] * pool_[other].saving;
    }
    costs[0] += std::accumulate(alone.begin(), alone.end(), nats);
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    return alone_.close(background, classes, costs) + (classes > 1.5 ? description_ : 0);
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    // The tables of the networks are predictive under any estimate, so those that they correct must be too.
    const Scoring scoring = std::exchange(tables.scoring, Estimate::kPredictive);
    alone_.compile(classes, codes, tables);
    for (const uint32_t code : tables.own_entries.empty() ? CodeList() : codes) {
      const CategoricalFeature& feature = schema().categorical()[codes_[code].categorical];
      std::fill_n(&tables.own_entries[feature.slot * tables.lanes], feature.values * tables.lanes, 0);
    }
    tables.scoring = scoring;
    const bool last = scoring.fits && scoring.estimate == Estimate::kPredictive;
    tables.scorers.push_back(std::make_shared<NetworkScorer>(
        schema(), all_fitted(classes, last ? Fitting::kFinal : Fitting::kRough, tables.workers)));
    for (size_t k = 0; k < classes.size(); ++k) tables.discount_own(k, parameters(codes) / (classes[k].mass() + 1));
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    alone_.locate(sums, codes, point);
  }
  double parameters(CodeList codes) const override { return 1.5 * alone_.parameters(codes); }
  ComponentWork work() const override { return work_; }

  Marginal marginal(uint32_t code, ClassSums sums) const override { return alone_.marginal(code, sums); }
  std::unique_ptr<const Conditionals> conditionals(const Classes& classes) const override {
    std::vector<std::vector<Marginal>> alone(classes.size());
    for (size_t k = 0; k < alone.size(); ++k) {
      for (uint32_t code = 0; code < codes_.size(); ++code) alone[k].push_back(marginal(code, classes[k]));
    }
    return std::make_unique<NetworkConditionals>(codes_, all_fitted(classes, Fitting::kFinal, {}), std::move(alone));
  }

  const Network& network_of(ClassSums sums) const { return pool_[place_of(sums)].network; }

 private:
  // Rows that have been counted under no network get the last, which is that of all rows.
  size_t place_of(ClassSums sums) const {
    const double* most = std::max_element(sums.own, sums.own + pool_.size());
    return *most > 0 ? most - sums.own : pool_.size() - 1;
  }
  std::span<const double> counts(ClassSums sums) const { return {sums.own + pool_.size() + 1, most_cells_}; }
  bool has_counts(ClassSums sums) const {
    const double rows = sums.own[place_of(sums)];
    const auto others =
        std::count_if(sums.own, sums.own + pool_.size(), [&](double own) { return std::abs(own) > 1e-9 * rows; }) - 1;
    return rows > 2 * kTrace && others == 0 &&
           std::all_of(counts(sums).begin(), counts(sums).end(), [](double count) { return count > -1e-6; });
  }
  std::vector<const double*> pseudocounts(const Network& network) const {
    return node_pseudocounts(alone_, schema(), network);
  }

  FittedNetwork fitted(ClassSums sums, Fitting fitting) const {
    const size_t place = place_of(sums);
    FittedNetwork one{pool_[place].network, cells_[place]};
    if (has_counts(sums)) fit_network(*one.cells, counts(sums), pseudocounts(one.network), one.network, fitting);
    for (const Network::Node& node : one.network.nodes) {
      for (double& value : one.log_alone.emplace_back(marginal(code_of_[node.feature], sums).probabilities))
        value = std::log(value);
    }
    return one;
  }
  std::vector<FittedNetwork> all_fitted(const Classes& classes, Fitting fitting, const Workers& workers) const {
    std::vector<FittedNetwork> all(classes.size());
    workers.for_runs(all.size(), 1, [&](size_t k, size_t /*end*/) { all[k] = fitted(classes[k], fitting); });
    return all;
  }

  Categories alone_;
  std::vector<PooledNetwork> pool_;
  double description_;
  std::vector<uint32_t> code_of_;  // For each categorical feature.
  std::vector<SharedCells> cells_;
  size_t most_cells_ = 0;
  ComponentWork work_;
};

ComponentPtr load_networks(const Schema& schema, const Record& record) {
  const std::vector<double>& descriptions = recorded(record, "descriptions");
  const std::vector<double>& savings = recorded(record, "savings", descriptions.size());
  std::span<const double> links = recorded(record, "links");
  std::span<const double> probabilities = recorded(record, "probabilities");
  std::vector<PooledNetwork> pool;
  for (size_t i = 0; i < descriptions.size(); ++i)
    pool.push_back({take_network(links, probabilities), descriptions[i], savings[i]});
  return networks(schema, Categories::load_prior(schema, record), std::move(pool),
                  recorded(record, "description", 1)[0]);
}

}  // namespace

ComponentPtr networks(const Schema& schema, Categories::Prior prior, std::vector<PooledNetwork> pool,
                      double description) {
  return std::make_shared<Networks>(schema, std::move(prior), std::move(pool), description);
}

const Network& network_of(const Component& component, ClassSums sums) {
  return dynamic_cast<const Networks&>(component).network_of(sums);
}

Family networks_family() {
  return {kNetworks, load_networks, propose_networks, [](const Shards& rows, const Choices& choices) {
            linkable_features(rows.schema(), choices);
            return nullptr;
          }};
}

}  // namespace sortal
