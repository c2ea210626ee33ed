#include "sections/cell_sections.hpp"

#include <algorithm>
#include <numeric>

#include "arithmetic/interrupt.hpp"

namespace polyregions {
namespace {

// A recount costs about as much as finding so many flats.
constexpr uint64_t kFlatsForEachRecount = 256;

// Above this dimension, cells have too many vertices: a cube has 2^d.
constexpr int kHighestDimension = 16;

// Listing the vertices of a domain pays within these limits, and for so many more units than dimensions.
constexpr int kHighestListedDimension = 9, kMostListedFacets = 20, kFewestFurtherUnits = 6;

}  // namespace

int most_section_tests(int dimension, double log2_sections) {
  if (dimension == 0 || dimension > kHighestDimension) return 0;
  int tests = 0;  // by bisection, since every walk asks
  for (int step = kMostSectionUnits * kMostWallRank; step > 0; step /= 2) {
    if (log2_most_regions(tests + step, dimension - 1) <= log2_sections) tests += step;
  }
  return tests;
}

bool count_in_domain(Features& features, const Cutters& cutters, Counted counted, Census& census) {
  const Model& model = features.model();
  const size_t facets = model.domain.rows.size() + model.domain.count_bounds();
  if (model.dimension() > kHighestListedDimension || facets > kMostListedFacets ||
      cutters.units < model.dimension() + kFewestFurtherUnits) {
    return false;
  }
  VertexCells cells(features);
  if (cutters.contests.empty()) cells.watch(cutters.watch);
  return CellSections(features, cells, counted).count(cutters, census);
}

// It is large, and so left uninitialised, and kept for the thread's next walk: a small count touches little
// of it, but would notice new pages.
struct CellSections::Room {
  explicit Room(int dimension) : dimension(dimension), sections(new Section[dimension]) {}

  static std::unique_ptr<Room>& spare() {
    static thread_local std::unique_ptr<Room> kept;
    return kept;
  }
  static std::unique_ptr<Room> take(int dimension) {
    return spare() && spare()->dimension >= dimension ? std::move(spare())
                                                      : std::make_unique<Room>(dimension);
  }

  const int dimension;
  const std::unique_ptr<Section[]> sections;
  SectionScratch scratch;
};

CellSections::~CellSections() {
  if (room_) Room::spare() = std::move(room_);
}

CellSections::CellSections(Features& features, VertexCells& cells, Counted counted)
    : features_(features),
      cells_(cells),
      counted_(counted),
      dimension_(features.model().dimension()),
      flats_(dimension_ + 1),
      inside_(dimension_ + 1),
      faces_(dimension_ + 1) {}

bool CellSections::count(const Cutters& cutters, Census& census) {
  if (!list_facets(cells_.polytope())) return false;
  if ((has_walls_ = !cutters.contests.empty())) {
    if (!walls_) walls_ = std::make_unique<Walls>(features_, cells_.geometry());
    walls_->load(cutters.watch.stage, cutters.contests);
    const Word used = used_;
    for_each_member(&used, 1, [&](int facet) { walls_->set_facet(facet, facet_at(facet).constraint); });
  } else {
    chosen_.clear();
    for_each_member(cutters.open, cutters.watch.words(), [&](int index) { chosen_.push_back(index); });
  }
  if (!count_inside(0)) return false;
  const uint64_t regions = inside_[0];

  if (counted_ != Counted::regions) {
    if (counted_ == Counted::bounded_regions) {
      // Each unbounded part has one facet at infinity, and the first facet holds all those.
      if ((used_ & 1) && !count_inside(1)) return false;
      census.bounded += long(regions - (used_ & 1 ? inside_[0] : 0));
    } else {
      Word owned = used_;
      for_each_member(&owned, 1, [&](int facet) {
        if (!rises(cells_.geometry(), facet_at(facet))) erase(&owned, facet);
      });
      std::ranges::fill(faces_, 0);
      if (!count_faces(0, Facets(owned))) return false;
      for (int codim = 0; codim <= dimension_; ++codim) census.faces[codim] += faces_[codim];
    }
  }
  census.regions += regions;
  return true;
}

// Numbers the facets so that they fit in one set. Slot 0, which is at infinity, stays first.
bool CellSections::list_facets(const Polytope& cell) {
  if (!cell.simple) return false;
  Facets* facets = room(facets_, cell.vertex_count);
  if (cell.slot_count <= kMostSectionFacets) {
    std::copy_n(cell.incidence.data(), cell.vertex_count, facets);
    used_ = Facets(cell.used_slots(0));
    return true;
  }
  slots_.clear();
  for (int w = 0; w < cell.words(); ++w) {
    const Word used = cell.used_slots(w) | (w == 0);
    for_each_member(&used, 1, [&](int bit) { slots_.push_back(64 * w + bit); });
  }
  if (slots_.size() > kMostSectionFacets) return false;
  for (int v = 0; v < cell.vertex_count; ++v) {
    facets[v] = 0;
    for (size_t f = 0; f < slots_.size(); ++f)
      facets[v] |= Facets{contains(cell.slots_at(v), slots_[f])} << f;
  }
  used_ = std::reduce(facets, facets + cell.vertex_count, 0u, std::bit_or{});
  return true;
}

const Facet& CellSections::facet_at(int index) const {
  const Polytope& cell = cells_.polytope();
  return cell.slots[cell.slot_count > kMostSectionFacets ? slots_[index] : index];
}

// Sets inside_ for the face in which these facets meet, which may be empty. Unless faces are counted, only
// its first entry.
bool CellSections::count_inside(Facets face) {
  if (has_walls_) return count_walls(face);
  if (!count_flats(face)) return false;
  inside_[0] = total_flats();
  for (int k = 1; counted_ == Counted::faces && k <= dimension_; ++k) {
    inside_[k] = 0;
    for (uint64_t j = k, ways = 1; j < flats_.size(); ++j, ways = ways * j / (j - k))
      inside_[k] += ways * flats_[j];
  }
  return true;
}

bool CellSections::count_walls(Facets face) {
  const Polytope& cell = cells_.polytope();
  part_.reserve(cell.vertex_count);
  part_.count = 0;
  for (int v = 0; v < cell.vertex_count; ++v) part_.add_if_on(face, cell.vertices[v], facets_[v]);
  std::ranges::fill(inside_, 0);
  return part_.count == 0 ||
         (part_.count < kMostSectionVertices && walls_->count(part_, face, inside_.data()));
}

bool CellSections::count_flats(Facets face) {
  const Polytope& cell = cells_.polytope();
  if (!room_) room_ = Room::take(dimension_);
  int *vertices = room(vertices_, cell.vertex_count), count = 0;
  for (int v = 0; v < cell.vertex_count; ++v) {
    vertices[count] = cell.vertices[v];
    room_->sections[0].facets[count] = facets_[v] & ~face;
    count += (facets_[v] & face) == face;
    if (count == kMostSectionVertices) return false;
  }
  std::ranges::fill(flats_, 0);
  flats_[0] = count > 0;
  const int dimension = dimension_ - std::popcount(face);
  if (count < 2) return true;
  if (dimension < 1 || (dimension == 1 && count > 2)) return false;  // only unproved signs lead here
  face_ = face;
  next_recount_ = kFlatsForEachRecount;
  return features_.kernels().count_flats({dimension,
                                          {cells_.geometry().pool(), vertices, count},
                                          cells_.watched_tests(),
                                          chosen_.data(),
                                          int(chosen_.size()),
                                          room_->sections.get(),
                                          &room_->scratch,
                                          this,
                                          flats_.data()});
}

void CellSections::poll() { poll_interrupt(); }

// The section is a face of the part on one side of its cuts. Errors do not compound in that part's vertices.
bool CellSections::recount(Word cuts, Word tests, uint64_t* flats) {
  if (counted_ == Counted::nothing || total_flats() < next_recount_) return false;
  next_recount_ += kFlatsForEachRecount;
  if (!recounter_) recounter_ = std::make_unique<CellSections>(features_, cells_, Counted::nothing);
  recounter_->chosen_.clear();
  for_each_member(&tests, 1, [&](int bit) { recounter_->chosen_.push_back(chosen_[bit]); });

  std::vector<Test> tight;
  const Word face = face_;
  for_each_member(&face, 1,
                  [&](int index) { tight.push_back(cells_.geometry().test_of(facet_at(index).constraint)); });
  const std::vector<Word> none(words_for(cells_.watched_tests().width));
  const int size = cells_.size();
  bool proved = true;
  for_each_member(&cuts, 1, [&](int bit) {
    const Test& test = tight.emplace_back(cells_.watched().tests[chosen_[bit]]);
    proved = proved && (features_.certified() || cells_.side(test) == Side::both);
    if (proved) cells_.clip({test, true}, none.data());
  });
  proved = proved && recounter_->count_between(tight);
  cells_.truncate(size);
  for (size_t k = 1; proved && k + tight.size() <= size_t(dimension_); ++k) flats[k] += recounter_->flats_[k];
  return proved;
}

// Sets flats_ for the face of the top cell in which these meet.
bool CellSections::count_between(std::span<const Test> tight) {
  if (!list_facets(cells_.polytope())) return false;
  Word face = used_;
  for_each_member(&face, 1, [&](int index) {
    if (!std::ranges::count(tight, cells_.geometry().test_of(facet_at(index).constraint)))
      erase(&face, index);
  });
  return size_t(std::popcount(face)) == tight.size() && count_flats(Facets(face));
}

uint64_t CellSections::total_flats() const { return std::reduce(flats_.begin(), flats_.end()); }

// Adds the faces inside the one that inside_ describes, and inside those where it meets `further` facets.
bool CellSections::count_faces(Facets face, Facets further) {
  const int codim = std::popcount(face);
  for (int k = 0; codim + k <= dimension_; ++k) faces_[codim + k] += inside_[k];
  while (further) {
    const Facets smaller = face | (further & -further);
    further &= further - 1;
    if (!count_inside(smaller) || (inside_[0] && !count_faces(smaller, further))) return false;
  }
  return true;
}

}  // namespace polyregions
