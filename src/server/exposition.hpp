#pragma once

#include <concepts>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>

namespace warpglass {

// A set of labels as it is written. Values may come from anywhere; one that is empty is left out.
class Labels {
 public:
  using Pairs = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  Labels() = default;
  Labels(Pairs pairs) { append(pairs); }

  Labels with(Pairs pairs) const;
  const std::string& text() const { return text_; }

 private:
  void append(Pairs pairs);

  std::string text_;
};

// Prometheus's text format. A family that gets no sample is left out.
class Exposition {
 public:
  class Family {
   public:
    Family(std::string name, std::string head) : name_(std::move(name)), head_(std::move(head)) {}

    void add(const Labels& labels, double value, std::string_view suffix = "");
    template <std::integral Number>
    void add(const Labels& labels, Number value, std::string_view suffix = "") {
      add(labels, static_cast<double>(value), suffix);
    }

   private:
    friend class Exposition;
    std::string name_;
    std::string head_;
    std::string samples_;
  };

  // The family lives as long as the exposition.
  Family& gauge(std::string_view name, std::string_view help) { return family(name, "gauge", help); }
  Family& counter(std::string_view name, std::string_view help) { return family(name, "counter", help); }
  Family& histogram(std::string_view name, std::string_view help) { return family(name, "histogram", help); }
  std::string text() const;

 private:
  Family& family(std::string_view name, std::string_view type, std::string_view help);

  std::deque<Family> families_;
};

}  // namespace warpglass
