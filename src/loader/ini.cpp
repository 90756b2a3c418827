#include "loader/ini.hpp"

#include "base/ini.hpp"
#include "base/ini_values.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"

#include <charconv>
#include <cmath>

namespace uthunk::loader {
namespace {

bool parse_switch(std::string_view key, std::string_view text) {
    bool is_on = false;
    for (const char* word : {"false", "true", "no", "yes", "off", "on", "0", "1"}) {
        if (base::equal_ignoring_case(text, word)) {
            return is_on;
        }
        is_on = !is_on;
    }
    fail("{} must be true or false, and is '{}'", key, text);
}

void set_debug_key(Ini& ini, std::string_view key, std::string_view value) {
    if (base::equal_ignoring_case(key, "profile")) {
        ini.profiles = parse_switch(key, value);
    } else if (base::equal_ignoring_case(key, "symbols")) {
        ini.names_thunks = parse_switch(key, value);
    } else if (base::equal_ignoring_case(key, "control")) {
        ini.has_control = parse_switch(key, value);
    } else if (base::equal_ignoring_case(key, "compile")) {
        ini.compile = jit::compiler::parse_policy(base::lower_case(value));
    } else if (base::equal_ignoring_case(key, "time_limit")) {
        ini.time_limit = parse_seconds(key, value);
    } else if (base::equal_ignoring_case(key, "load_limit")) {
        ini.load_limit = parse_seconds(key, value);
    } else if (base::equal_ignoring_case(key, "memory_limit")) {
        ini.memory_limit = parse_megabytes(key, value);
    } else {
        fail("[debug] has no key '{}' (use profile, symbols, control, compile, time_limit, load_limit or "
             "memory_limit)",
             key);
    }
}

void set_key(Ini& ini, std::string_view section, std::string_view key, std::string_view value) {
    if (section == "debug") {
        set_debug_key(ini, key, value);
    } else if (section != "discovery") {
        // An address in a library is written LIBRARY+NUMBER.
        const std::size_t plus = value.rfind('+');
        const std::string_view module =
            plus != std::string_view::npos ? base::without_blanks(value.substr(0, plus)) : "";
        ini.overrides.set(section, key, parse_number(key, base::without_blanks(value.substr(plus + 1))),
                          module);
    } else if (base::equal_ignoring_case(key, "version")) {
        ini.overrides.set_version(value);
    } else if (base::equal_ignoring_case(key, "timeout")) {
        ini.timeout_seconds = parse_number(key, value);
    } else {
        fail("[discovery] has no key '{}' (use version or timeout)", key);
    }
}

bool is_for_loader(std::string_view section) {
    return section == "discovery" || section == "addresses" || section == "offsets" || section == "slots" ||
           section == "debug";
}

} // namespace

std::int32_t parse_number(std::string_view key, std::string_view text) {
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    const char* end = text.data() + text.size();
    std::int32_t number = 0;
    const auto parsed = std::from_chars(text.data() + (is_hex ? 2 : 0), end, number, is_hex ? 16 : 10);
    if (parsed.ec != std::errc() || parsed.ptr != end || number < 0) {
        fail("{} must be a whole number below 2^31, such as 76 or 0x4C, and is '{}'", key, text);
    }
    return number;
}

double parse_seconds(std::string_view key, std::string_view text) {
    double seconds = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(seconds) || seconds < 0) {
        fail("{} must be a number of seconds, such as 2.5, and is '{}'", key, text);
    }
    return seconds;
}

std::size_t parse_megabytes(std::string_view key, std::string_view text) {
    constexpr std::uint32_t least = 8; // a state and its libraries must fit
    std::uint32_t megabytes = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
    if (error != std::errc() || end != text.data() + text.size() || (megabytes > 0 && megabytes < least)) {
        fail("{} must be a whole number of MB from {} up, or 0 for no limit, and is '{}'", key, least, text);
    }
    return megabytes;
}

Ini read_ini(const std::filesystem::path& file) {
    Ini ini;
    const auto parsed = base::IniFile::read(file);
    for (const base::IniLine& line : parsed.lines()) {
        if (line.key.empty() && !line.problem.empty() && ini.skipped_line.empty()) {
            ini.skipped_line = fmt::format("{}:{} is left out, because {}", file.filename().string(),
                                           line.number, line.problem);
        }
        if (line.key.empty() || !is_for_loader(line.section) ||
            parsed.last(line.section, line.key) != &line) {
            continue;
        }
        try {
            if (!line.problem.empty()) {
                fail("{}", line.problem);
            }
            set_key(ini, line.section, line.key, base::read_ini_word(line.value).text);
        } catch (const std::exception& error) {
            fail("{}:{}: {}", file.string(), line.number, error.what());
        }
    }
    return ini;
}

} // namespace uthunk::loader
