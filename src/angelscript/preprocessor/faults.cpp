#include "angelscript/preprocessor/faults.hpp"

#include <algorithm>
#include <map>

namespace uthunk::angelscript {
namespace {

using Pieces = std::vector<std::string_view>;

// Lining two lines up takes the product of their lengths.
constexpr std::size_t max_pieces = 500;

Pieces pieces_of(std::string_view text) {
    Pieces pieces;
    for_each_piece(text, [&](std::string_view piece) {
        if (pieces.size() < max_pieces) {
            pieces.push_back(piece);
        }
    });
    return pieces;
}

// Any line end counts.
Pieces lines_of(std::string_view text) {
    Pieces lines;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
        lines.push_back(text.substr(at, end - at));
        at = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
    }
    return lines;
}

// The piece of the source that the error's own became, or else the first after it that lowering has kept.
// Null if there is none.
const char* counterpart(const Pieces& source, const Diagnostic& error) {
    const Pieces lowered = pieces_of(error.context);
    std::vector<std::vector<int>> shared(lowered.size() + 1, std::vector<int>(source.size() + 1));
    for (std::size_t left = lowered.size(); left-- > 0;) {
        for (std::size_t right = source.size(); right-- > 0;) {
            // A word counts for more than a sign, of which lowering adds many.
            const int worth = lowered[left] != source[right] ? -1 : lowered[left].size() > 1 ? 3 : 1;
            shared[left][right] = std::max(
                {shared[left + 1][right], shared[left][right + 1], shared[left + 1][right + 1] + worth});
        }
    }
    for (std::size_t left = 0, right = 0; left < lowered.size() && right < source.size();) {
        if (shared[left][right] == shared[left + 1][right]) {
            ++left;
        } else if (lowered[left] != source[right]) {
            ++right;
        } else if (lowered[left].data() >= error.context.data() + error.offset) {
            return source[right].data();
        } else {
            ++left, ++right;
        }
    }
    return nullptr;
}

// In letters, from 1.
std::ptrdiff_t column_of(std::string_view line, const Diagnostic& error) {
    const Pieces source = pieces_of(line);
    const char* place = counterpart(source, error);
    for (auto piece = source.begin(); place == nullptr && piece != source.end(); ++piece) {
        place =
            error.message.find(fmt::format("'{}'", *piece)) != std::string::npos ? piece->data() : nullptr;
    }
    place = place != nullptr ? place : source.empty() ? line.data() : source[0].data();
    return 1 + std::ranges::count_if(line.substr(0, static_cast<std::size_t>(place - line.data())),
                                     [](char letter) { return (letter & 0xC0) != 0x80; });
}

} // namespace

PlacedError::PlacedError(Diagnostic placed)
    : Error(fmt::format("{}:{}: {}", placed.file, placed.line, placed.message)),
      diagnostic(std::move(placed)) {}

void fail_at(std::string_view file, int line, std::string_view message) {
    throw PlacedError({std::string(file), line, std::string(message)});
}

void rethrow_at(std::string_view file, int line) {
    try {
        throw;
    } catch (const PlacedError&) {
        throw;
    } catch (const Error& error) {
        fail_at(file, line, error.what());
    }
}

void Faults::add(Diagnostic error) {
    if (!quotes_any(error.message, broken)) {
        errors.push_back(std::move(error));
    }
}

bool Faults::had_error_at(std::string_view file, int line) const {
    return early_places.contains({std::string(file), line});
}

std::vector<std::string> Faults::lines(const std::vector<SourceFile>& sources) const {
    std::map<std::string_view, std::pair<std::size_t, Pieces>> files;
    for (const SourceFile& source : sources) {
        files.try_emplace(source.name, files.size(), lines_of(source.text));
    }
    std::set<std::tuple<std::size_t, int, std::ptrdiff_t, std::string>> sorted;
    for (const Diagnostic& error : errors) {
        const auto& [rank, text] = files[error.file];
        const auto index = static_cast<std::size_t>(error.line - 1);
        const std::ptrdiff_t column = index < text.size() ? column_of(text[index], error) : 1;
        sorted.emplace(rank, error.line, column,
                       fmt::format("{}:{}:{}: {}", error.file, error.line, column, error.message));
    }
    std::vector<std::string> found;
    found.reserve(sorted.size());
    for (const auto& entry : sorted) {
        found.push_back(std::get<std::string>(entry));
    }
    return found;
}

std::string Faults::text(const std::vector<SourceFile>& sources) const {
    constexpr std::size_t most = 100;
    const std::vector<std::string> all = lines(sources);
    std::string joined;
    for (std::size_t index = 0; index < std::min(all.size(), most); ++index) {
        joined += (index == 0 ? "" : "\n") + all[index];
    }
    return all.size() > most
               ? fmt::format("{}\nand {} more, which `uthunk check` lists", joined, all.size() - most)
               : joined;
}

std::string Faults::summary(const std::vector<SourceFile>& sources) const {
    Words faulty;
    for (const Diagnostic& error : errors) {
        faulty.insert(error.file);
    }
    const auto is_clean = [&](const SourceFile& source) { return !faulty.contains(source.name); };
    return fmt::format("{} of {} files compile", std::ranges::count_if(sources, is_clean), sources.size());
}

bool quotes_any(std::string_view message, const Words& words) {
    bool is_quoted = false;
    bool found = false;
    for_each_piece(message, [&](std::string_view piece) {
        is_quoted = is_quoted != (piece == "'");
        found = found || (is_quoted && words.contains(piece));
    });
    return found;
}

std::string_view hint_for_type(std::string_view name) {
    name.remove_prefix(name.starts_with("Angelscript") || name.empty() ? 0 : 1);
    for (const std::string_view part : {"GAS", "Abilit", "Attribute", "Gameplay"}) {
        if ((name.starts_with("Angelscript") && name.find(part) != std::string_view::npos) ||
            name == "GameplayEffectExecutionParameters") {
            return ": it belongs to the separate GAS plugin for Hazelight's engine, which uthunk does not "
                   "have";
        }
    }
    if (name == "IntegrationTest" || name == "LatentAutomationCommand") {
        return ": integration tests need the editor, so only unit tests run";
    }
    return "";
}

} // namespace uthunk::angelscript
