// Lets long computations be abandoned without passing a flag through every call.
#pragma once

#include <functional>
#include <utility>

namespace polyregions {

// While it lives, poll_interrupt() on this thread calls `poll`, which throws to abandon the work.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> poll)
      : poll_(std::move(poll)), outer_(std::exchange(innermost_, this)) {}
  ~InterruptScope() { innermost_ = outer_; }
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  // What poll_interrupt() would do without this scope.
  void poll_outer() const {
    if (outer_) outer_->poll_();
  }

  friend void poll_interrupt();

 private:
  std::function<void()> poll_;
  InterruptScope* outer_;
  static inline thread_local InterruptScope* innermost_ = nullptr;
};

// Call this every few milliseconds in any loop that can run long.
inline void poll_interrupt() {
  if (InterruptScope::innermost_) InterruptScope::innermost_->poll_();
}

// For steps so short that a poll, which may read the clock, would be much of their cost.
inline void poll_interrupt_now_and_then() {
  static thread_local unsigned calls = 0;
  if (++calls % 16 == 0) poll_interrupt();
}

}  // namespace polyregions
