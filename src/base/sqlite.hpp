#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace warpglass {

struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  // Parameters are bound in order, and start over after each run. Text and blobs must outlive the run.
  Statement& bind(std::int64_t value);
  Statement& bind(double value);
  Statement& bind(std::string_view text);
  Statement& bind(Blob blob);
  Statement& bind(std::nullopt_t);

  Status run();
  Status run(FunctionRef<void()> on_row);

  // Of the current row.
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  std::string_view bytes(int column) const;

 private:
  friend class Database;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };
  explicit Statement(sqlite3_stmt* statement) : statement_(statement) {}

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
  int bound_ = 0;
};

class Database {
 public:
  // The file must exist; an empty one is an empty database. Falls back to reading when it may not be written.
  static Result<Database> open(const std::string& path, Duration lock_timeout);

  Status execute(const std::string& sql);
  Result<Statement> prepare(const std::string& sql);
  Result<std::int64_t> query_integer(const std::string& sql);
  // Rolls back when the body or the commit fails. `begin` says how to lock.
  Status transaction(const char* begin, FunctionRef<Status()> body);

 private:
  struct Close {
    void operator()(sqlite3* database) const;
  };
  explicit Database(sqlite3* database) : database_(database) {}

  std::unique_ptr<sqlite3, Close> database_;
};

// Whether another connection held the file for longer than the time-out, so that trying again may work.
bool is_lock_timeout(const Error& error);

// From the first 72 bytes of a file. Empty unless it is a SQLite database.
std::optional<std::uint32_t> sqlite_application_id(std::string_view file_start);

}  // namespace warpglass
