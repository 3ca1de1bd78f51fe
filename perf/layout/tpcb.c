/* A bank in SQLite, after the TPC-B benchmark: each transaction changes an account, a teller and a branch, and logs it.
 *
 *   tpcb FILE load             makes the bank
 *   tpcb FILE SEED COUNT       runs transactions, with prepared statements
 *   tpcb FILE SEED COUNT text  the same, but SQLite parses every statement anew
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "sqlite3.h"

enum { BRANCHES = 2, TELLERS_EACH = 10, ACCOUNTS_EACH = 100000, LOCAL_PERCENT = 85, MAX_DELTA = 999999 };
enum { ACCOUNT, TELLER, BRANCH, DELTA, TIME, FIELDS }; /* ?1 to ?5 */

static const char *const TRANSACTION[] = {
    "BEGIN",
    "UPDATE accounts SET balance = balance + ?4 WHERE id = ?1",
    "SELECT balance FROM accounts WHERE id = ?1",
    "UPDATE tellers SET balance = balance + ?4 WHERE id = ?2",
    "UPDATE branches SET balance = balance + ?4 WHERE id = ?3",
    "INSERT INTO history VALUES (?1, ?2, ?3, ?4, ?5, zeroblob(30))",
    "COMMIT",
};
enum { STATEMENTS = sizeof TRANSACTION / sizeof *TRANSACTION };

static sqlite3 *bank;
static uint64_t random_state;

static void require(int is_fine) {
    if (!is_fine) {
        fprintf(stderr, "tpcb: %s\n", sqlite3_errmsg(bank));
        exit(1);
    }
}

static void execute(const char *sql) { require(sqlite3_exec(bank, sql, NULL, NULL, NULL) == SQLITE_OK); }

static int below(int limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (int)((random_state >> 33) % limit);
}

/* With rows of about 100 bytes. */
static void make_table(const char *name, int rows_each) {
    char sql[400];
    snprintf(sql, sizeof sql,
             "CREATE TABLE %s (id INTEGER PRIMARY KEY, branch INTEGER, balance INTEGER, filler BLOB);"
             "WITH RECURSIVE ids(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids LIMIT %d)"
             "INSERT INTO %s SELECT id, id / %d, 0, zeroblob(88) FROM ids",
             name, BRANCHES * rows_each, name, rows_each);
    execute(sql);
}

static void load(void) {
    make_table("branches", 1);
    make_table("tellers", TELLERS_EACH);
    make_table("accounts", ACCOUNTS_EACH);
    execute("CREATE TABLE history (account, teller, branch, delta, time, filler); PRAGMA journal_mode = WAL");
}

static void draw(int fields[FIELDS]) {
    fields[TELLER] = below(BRANCHES * TELLERS_EACH);
    fields[BRANCH] = fields[TELLER] / TELLERS_EACH;
    int home = below(100) < LOCAL_PERCENT ? fields[BRANCH] : (fields[BRANCH] + 1 + below(BRANCHES - 1)) % BRANCHES;
    fields[ACCOUNT] = home * ACCOUNTS_EACH + below(ACCOUNTS_EACH);
    fields[DELTA] = below(2 * MAX_DELTA + 1) - MAX_DELTA;
}

/* Returns the sum of what it selects. */
static long long perform(sqlite3_stmt *statement, const int fields[FIELDS]) {
    long long sum = 0;
    for (int field = 0; field < sqlite3_bind_parameter_count(statement); field++)
        sqlite3_bind_int(statement, field + 1, fields[field]);
    while (sqlite3_step(statement) == SQLITE_ROW)
        sum += sqlite3_column_int64(statement, 0);
    require(sqlite3_reset(statement) == SQLITE_OK);
    return sum;
}

static void run(int count, int is_text) {
    sqlite3_stmt *statements[STATEMENTS] = {0};
    long long balances = 0;
    for (int time = 0; time < count; time++) {
        int fields[FIELDS] = {[TIME] = time};
        draw(fields);
        for (int at = 0; at < STATEMENTS; at++) {
            if (is_text || !statements[at]) {
                sqlite3_finalize(statements[at]);
                require(sqlite3_prepare_v2(bank, TRANSACTION[at], -1, &statements[at], NULL) == SQLITE_OK);
            }
            balances += perform(statements[at], fields);
        }
    }
    for (int at = 0; at < STATEMENTS; at++)
        sqlite3_finalize(statements[at]);
    printf("%d transactions; the balances that they read add up to %lld\n", count, balances);
}

int main(int count, char **words) {
    if (count < 3) {
        fputs("usage: tpcb FILE load, or tpcb FILE SEED COUNT [text]\n", stderr);
        return 2;
    }
    require(sqlite3_open(words[1], &bank) == SQLITE_OK);
    execute("PRAGMA synchronous = OFF"); /* or a clock would time the disk */
    if (count == 3) {
        load();
    } else {
        random_state = strtoull(words[2], NULL, 10);
        run(atoi(words[3]), count > 4);
    }
    require(sqlite3_close(bank) == SQLITE_OK);
    return 0;
}
