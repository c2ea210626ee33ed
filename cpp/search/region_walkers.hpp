// The two walks that find regions, for one thread.
#pragma once

#include "cells/factory.hpp"
#include "search/flat_walker.hpp"
#include "search/search.hpp"
#include "search/unit_walker.hpp"

namespace polyregions {

class RegionWalkers final : public Worker {
 public:
  RegionWalkers(const Problem& problem, const SearchOptions& options, Visitor* visitor)
      : features_(problem, options.certified),
        cells_(make_cells(features_, options.cells)),
        units_(features_, *cells_, visitor, tally, options.sections) {}

  DepthFirstWalker& walker_for(const Path& task) override {
    if (units_.counted() == Counted::nothing || !Arrangement::describes(features_.model())) return units_;
    if (!task.empty() && !FlatWalker::owns(task)) return units_;
    if (!flats_) flats_.emplace(features_, units_.counted(), tally);
    if (task.empty() && !prefers_flats_) prefers_flats_ = flats_->is_quicker(units_.has_sections());
    return !task.empty() || *prefers_flats_ ? static_cast<DepthFirstWalker&>(*flats_) : units_;
  }

  FilterStatistics statistics() const override { return cells_->statistics; }
  const Features& features() const { return features_; }
  UnitWalker& units() { return units_; }

 private:
  Features features_;
  std::unique_ptr<Cells> cells_;
  UnitWalker units_;
  std::optional<FlatWalker> flats_;  // made when a task may need it
  std::optional<bool> prefers_flats_;
};

}  // namespace polyregions
