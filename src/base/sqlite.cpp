#include "base/sqlite.hpp"

#include <sqlite3.h>

#include <tuple>

namespace warpglass {
namespace {

Error last_error(sqlite3* database) {
  const int code = sqlite3_errcode(database);
  const int os_code = sqlite3_system_errno(database);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && os_code != 0) {
    return os_error(sqlite3_errmsg(database), os_code);
  }
  return {sqlite3_errmsg(database)};
}

// A null pointer would bind NULL.
const char* data_of(std::string_view text) { return text.empty() ? "" : text.data(); }

}  // namespace

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Statement& Statement::bind(std::int64_t value) {
  sqlite3_bind_int64(statement_.get(), ++bound_, value);
  return *this;
}

Statement& Statement::bind(double value) {
  sqlite3_bind_double(statement_.get(), ++bound_, value);
  return *this;
}

Statement& Statement::bind(std::string_view text) {
  sqlite3_bind_text64(statement_.get(), ++bound_, data_of(text), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  return *this;
}

Statement& Statement::bind(Blob blob) {
  sqlite3_bind_blob64(statement_.get(), ++bound_, data_of(blob.bytes), blob.bytes.size(), SQLITE_STATIC);
  return *this;
}

Statement& Statement::bind(std::nullopt_t) {
  sqlite3_bind_null(statement_.get(), ++bound_);
  return *this;
}

Status Statement::run() {
  return run([] {});
}

Status Statement::run(FunctionRef<void()> on_row) {
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement_.get())) == SQLITE_ROW) on_row();
  Status status = code == SQLITE_DONE ? Status{} : last_error(sqlite3_db_handle(statement_.get()));
  sqlite3_reset(statement_.get());
  bound_ = 0;
  return status;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Close::operator()(sqlite3* database) const { sqlite3_close_v2(database); }

Result<Database> Database::open(const std::string& path, Duration lock_timeout) {
  // Some relative names, such as ":memory:" and "file:x", mean something else to SQLite.
  const std::string plain_path = path.starts_with('/') ? path : "./" + path;
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(plain_path.c_str(), &handle, SQLITE_OPEN_READWRITE, nullptr);
  Database database{handle};
  if (code != SQLITE_OK) return last_error(handle);
  sqlite3_busy_timeout(handle, static_cast<int>(lock_timeout / std::chrono::milliseconds{1}));
  // Files come from other people, and the root may be read-only.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  if (auto status = database.execute("PRAGMA temp_store = MEMORY"); !status) return status.error();
  return database;
}

Status Database::execute(const std::string& sql) {
  if (sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK) return {};
  return last_error(database_.get());
}

Result<Statement> Database::prepare(const std::string& sql) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &handle, nullptr) == SQLITE_OK) return Statement{handle};
  return last_error(database_.get());
}

Result<std::int64_t> Database::query_integer(const std::string& sql) {
  auto statement = prepare(sql);
  if (!statement) return statement.error();
  std::int64_t value = 0;
  if (auto status = statement->run([&] { value = statement->integer(0); }); !status) return status.error();
  return value;
}

Status Database::transaction(const char* begin, FunctionRef<Status()> body) {
  Status status = execute(begin);
  if (status) status = body();
  if (status) status = execute("COMMIT");
  if (!status && sqlite3_get_autocommit(database_.get()) == 0) std::ignore = execute("ROLLBACK");
  return status;
}

bool is_lock_timeout(const Error& error) { return error.message == sqlite3_errstr(SQLITE_BUSY); }

std::optional<std::uint32_t> sqlite_application_id(std::string_view file_start) {
  constexpr std::size_t kOffset = 68;
  if (!file_start.starts_with("SQLite format 3") || file_start.size() < kOffset + 4) return std::nullopt;
  std::uint32_t id = 0;
  for (const char byte : file_start.substr(kOffset, 4)) id = id << 8 | static_cast<unsigned char>(byte);
  return id;
}

}  // namespace warpglass
