#include "server/market/chart_viewer.hpp"

#include "base/json_writer.hpp"

namespace warpglass {
namespace {

std::string layout_message(const chart::LiveFrame& frame) {
  return json_of_type("layout", [&](JsonWriter& json) {
    json.field("left", frame.geometry.left);
    json.field("width", frame.geometry.width);
    json.field("from", frame.geometry.x.low);
    json.field("to", frame.geometry.x.high);
    json.field("candles", frame.candles);
  });
}

std::string hello_message(const std::string& title, const Viewpoint& viewpoint) {
  return json_of_type("hello", [&](JsonWriter& json) {
    json.field("title", title);
    json.field("theme", name_of(viewpoint.options.theme));
    json.field("last", viewpoint.view.latest);
    json.array("indicators", [&] {
      for (const chart::Indicator& indicator : viewpoint.indicators) json.value(indicator_name(indicator));
    });
  });
}

// Is called by the renderer's thread and by the server's.
class FrameSender {
 public:
  FrameSender(std::shared_ptr<net::WebSocket> socket, std::optional<int> window)
      : socket_(std::move(socket)), window_(window) {}

  void offer(const std::shared_ptr<const chart::LiveFrame>& frame) {
    const std::lock_guard lock{mutex_};
    waiting_ = frame;
    send_waiting();
  }

  void acknowledge() {
    const std::lock_guard lock{mutex_};
    if (in_flight_ > 0) --in_flight_;
    send_waiting();
  }

 private:
  void send_waiting() {
    if (!waiting_ || (window_ && in_flight_ >= *window_)) return;
    if (std::string layout = layout_message(*waiting_); layout != layout_) {
      layout_ = std::move(layout);
      socket_->send(net::text_message(layout_));
    }
    socket_->send({{waiting_, &waiting_->bytes}, true});
    waiting_.reset();
    if (window_) ++in_flight_;
  }

  std::mutex mutex_;
  std::shared_ptr<net::WebSocket> socket_;
  std::optional<int> window_;
  int in_flight_ = 0;
  std::shared_ptr<const chart::LiveFrame> waiting_;
  std::string layout_;
};

class ChartViewer final : public net::SocketListener {
 public:
  ChartViewer(SharedChart& chart, Viewpoint viewpoint, std::optional<int> window,
              const std::shared_ptr<net::WebSocket>& socket)
      : socket_(socket), sender_(std::make_shared<FrameSender>(socket, window)), viewpoint_(std::move(viewpoint)) {
    socket->send(net::text_message(hello_message(chart.settings().heading.title, viewpoint_)));
    auto renderer = chart.add_viewer(viewpoint_, [sender = sender_](const auto& frame) { sender->offer(frame); });
    if (renderer) renderer_ = std::move(*renderer);
    if (!renderer) socket->close(net::CloseCode::failed, renderer.error().message);
  }

  void on_message(std::string_view bytes, bool /*is_binary*/) override {
    if (bytes == "ack") return sender_->acknowledge();
    const Status changed = renderer_ ? change(bytes) : Status{};
    if (!changed)
      socket_->send(net::text_message(
          json_of_type("error", [&](JsonWriter& json) { json.field("message", changed.error().message); })));
  }

 private:
  Status change(std::string_view query) {
    const auto wanted = changed_by_query(viewpoint_, query);
    if (!wanted) return wanted.error();
    const Viewpoint before = std::exchange(viewpoint_, *wanted);
    Status status;
    if (wanted->options.size != before.options.size) status = renderer_->resize(wanted->options.size);
    if (status && wanted->view != before.view) status = renderer_->set_view(wanted->view);
    if (status && wanted->indicators != before.indicators) status = renderer_->set_indicators(wanted->indicators);
    if (wanted->options.theme != before.options.theme) renderer_->set_theme(wanted->options.theme);
    if (wanted->crosshair != before.crosshair) renderer_->set_crosshair(wanted->crosshair);
    return status;
  }

  std::shared_ptr<net::WebSocket> socket_;
  std::shared_ptr<FrameSender> sender_;
  Viewpoint viewpoint_;
  std::shared_ptr<chart::LiveRenderer> renderer_;
};

}  // namespace

std::unique_ptr<net::SocketListener> make_chart_viewer(SharedChart& chart, const Viewpoint& viewpoint,
                                                       std::optional<int> window,
                                                       const std::shared_ptr<net::WebSocket>& socket) {
  return std::make_unique<ChartViewer>(chart, viewpoint, window, socket);
}

}  // namespace warpglass
