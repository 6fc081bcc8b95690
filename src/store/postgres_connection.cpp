#include <libpq-fe.h>

#include <unordered_map>

#include "base/text.hpp"
#include "store/connection.hpp"
#include "store/postgres.hpp"

namespace sublet::store {
namespace {

using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

std::string number_parameters(std::string_view sql) {
  std::string out;
  for (int count = 0; const char c : sql) {
    out += c == '?' ? fmt::format("${}", ++count) : std::string(1, c);
  }
  return out;
}

Value cell(const PGresult* reply, int row, int column) {
  if (PQgetisnull(reply, row, column) != 0) return {};
  const std::string_view text(PQgetvalue(reply, row, column), PQgetlength(reply, row, column));
  constexpr Oid kInt8 = 20, kInt4 = 23, kNumeric = 1700;
  const Oid type = PQftype(reply, column);
  if (type == kInt8 || type == kInt4 || type == kNumeric) {
    if (const auto number = text::to_integer(text)) return *number;
  }
  return std::string(text);
}

class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(PostgresHandle handle) : handle_(std::move(handle)) {}

  Dialect dialect() const override { return Dialect::postgres; }
  bool is_usable() const override { return PQtransactionStatus(handle_.get()) == PQTRANS_IDLE; }

  Result<Answer> query(const std::string& sql, std::span<const Value> parameters) override {
    const std::string name = TRY(prepare(sql));
    std::vector<std::string> numbers;
    numbers.reserve(parameters.size());
    std::vector<const char*> texts;
    for (const Value& value : parameters) {
      const auto* text = std::get_if<std::string>(&value);
      if (const auto* number = std::get_if<int64_t>(&value)) {
        text = &numbers.emplace_back(std::to_string(*number));
      }
      texts.push_back(text == nullptr ? nullptr : text->c_str());
    }
    const Reply reply =
        TRY(checked(PQexecPrepared(handle_.get(), name.c_str(), static_cast<int>(texts.size()),
                                   texts.data(), nullptr, nullptr, 0)));
    Answer answer{.changed = text::to_integer(PQcmdTuples(reply.get())).value_or(0)};
    for (int index = 0; index < PQntuples(reply.get()); ++index) {
      Row& row = answer.rows.emplace_back(PQnfields(reply.get()));
      for (int column = 0; Value& value : row) value = cell(reply.get(), index, column++);
    }
    return answer;
  }

  Result<> script(const std::string& sql) override {
    const Reply reply = TRY(checked(PQexec(handle_.get(), sql.c_str())));
    if (sql == "COMMIT" && std::string_view(PQcmdStatus(reply.get())) != "COMMIT") {
      return internal("PostgreSQL rolled back a transaction in which a statement had failed");
    }
    return {};
  }

 private:
  Result<std::string> prepare(const std::string& sql) {
    if (const auto known = names_.find(sql); known != names_.end()) return known->second;
    std::string name = fmt::format("s{}", names_.size());
    TRY(checked(
        PQprepare(handle_.get(), name.c_str(), number_parameters(sql).c_str(), 0, nullptr)));
    names_.emplace(sql, name);
    return name;
  }

  Result<Reply> checked(PGresult* result) const {
    Reply reply(result, &PQclear);
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return reply;
    const char* field = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const std::string_view state = field == nullptr ? "08" : field;
    // The primary message alone, because the detail can quote the values of a row.
    const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const std::string message =
        text::printable(text::trim(primary == nullptr ? PQerrorMessage(handle_.get()) : primary));
    // A deadlock, or a duplicate that a second look would have found.
    if (state.starts_with("40") || state == "23505") {
      return fail(ErrorKind::contention, "contention", "PostgreSQL: {}", message);
    }
    // The last two are a transaction that stood idle for too long, and a standby.
    if (state.starts_with("08") || state.starts_with("5") || state == "25P03" || state == "25006") {
      return fail(ErrorKind::unavailable, "database_unavailable", "PostgreSQL: {}", message);
    }
    return internal("PostgreSQL: {}", message);
  }

  PostgresHandle handle_;
  std::unordered_map<std::string, std::string> names_;
};

}  // namespace

Result<PostgresHandle> open_postgres(const std::string& url) {
  // libpq's own complaint about a URL quotes it, password included.
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  if (parsed == nullptr) return invalid("the PostgreSQL URL is malformed");
  PQconninfoFree(parsed);
  // The URL comes last, so that it has the last word.
  const char* const keys[] = {"connect_timeout",
                              "fallback_application_name",
                              "client_encoding",
                              "keepalives_idle",
                              "keepalives_interval",
                              "tcp_user_timeout",
                              "target_session_attrs",
                              "dbname",
                              nullptr};
  const char* const values[] = {"10",    "sublet",     "UTF8",      "4",    "2",
                                "10000", "read-write", url.c_str(), nullptr};
  PostgresHandle handle(PQconnectdbParams(keys, values, 1), &PQfinish);
  if (PQstatus(handle.get()) != CONNECTION_OK) {
    return fail(ErrorKind::unavailable, "database_unavailable", "cannot connect to PostgreSQL: {}",
                text::printable(text::trim(PQerrorMessage(handle.get())), 400));
  }
  PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
  PQclear(PQexec(handle.get(),
                 "SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET "
                 "tcp_user_timeout = 10000"));
  return handle;
}

Result<std::unique_ptr<Connection>> connect_postgres(const std::string& url) {
  return std::make_unique<PostgresConnection>(TRY(open_postgres(url)));
}

}  // namespace sublet::store
