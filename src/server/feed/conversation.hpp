#pragma once

#include "formats/json/parser.hpp"
#include "server/feed/answers.hpp"
#include "server/feed/feed.hpp"
#include "server/feed/request.hpp"

namespace warpglass::feed {

// `id` is JSON.
std::string error_message(std::string_view id, std::string_view code, const Error& error);

// Takes one viewer's messages, and has them answered on other threads.
class Conversation final : public net::SocketListener {
 public:
  Conversation(Feed& feed, std::shared_ptr<Viewer> viewer) : feed_(feed), viewer_(std::move(viewer)) {}
  ~Conversation() override { feed_.hub_.leave(*viewer_); }

  void on_message(std::string_view bytes, bool is_binary) override;

 private:
  struct Job {
    std::function<Result<Outgoing>(const History&, AnswerWriter&)> work;
    bool is_slow = false;
  };

  bool is_within_rate();
  void refuse(const std::string& id, std::string_view code, const Error& error) const;
  void subscribe(const std::string& id, RequestReader& request);
  void command(const std::string& id, RequestReader& request);
  std::optional<Job> zooming_job(std::string_view type, RequestReader& request) const;
  std::optional<Job> summing_job(std::string_view type, RequestReader& request) const;
  void start(const std::string& id, Job job);

  Feed& feed_;
  std::shared_ptr<Viewer> viewer_;
  formats::JsonParser parser_;
  Time paid_until_;  // each message moves it on, and it may not get far ahead of the present
  int past_rate_ = 0;
};

}  // namespace warpglass::feed
