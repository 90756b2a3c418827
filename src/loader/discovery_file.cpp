#include "loader/discovery_file.hpp"

#include "base/log.hpp"
#include "engine/features.hpp"
#include "mods/services/files.hpp"
#include "os/system.hpp"
#include "uthunk/uthunk.hpp"

namespace uthunk::loader {
namespace {

std::string advice_on(std::string_view key, const engine::Overrides& given) {
    if (given.members.contains(key) || given.addresses.contains(key) || key == "version") {
        return fmt::format("take {} out of uthunk.ini, or correct it", key);
    }
    const std::string_view section = engine::section_of(key);
    const std::string advice = fmt::format("give {} under [{}] in uthunk.ini", key, section);
    if (const auto proposal = given.proposals.find(key); proposal != given.proposals.end()) {
        return fmt::format("{}. {} has {}, which uthunk could not check", advice, proposal->second.file,
                           proposal->second.value);
    }
    const std::map<std::string_view, std::string_view> printed{
        {"object_array", "GObjects"}, {"name_pool", "GNames"}, {"process_event", "ProcessEventIdx"}};
    const auto name = printed.find(key);
    return name != printed.end() ? fmt::format("{}. Dumper-7 prints it as {}", advice, name->second)
                                 : advice + ", or send this file with a bug report";
}

// Errors name files by their paths, which tell of their user.
std::string without_folders(std::string text, const std::filesystem::path& root) {
    const std::filesystem::path program = os::program_file().parent_path();
    for (const std::filesystem::path& folder : {root / "", program / ""}) {
        for (const std::string& spelling : {folder.string(), os::to_utf8(folder)}) {
            for (std::size_t at = 0;
                 spelling.size() > 1 && (at = text.find(spelling, at)) != std::string::npos;) {
                text.erase(at, spelling.size());
            }
        }
    }
    return text;
}

} // namespace

std::string advice_after(const engine::DiscoveryFailure& failure, const engine::Overrides& given) {
    const std::string wait = "if the game was still starting, raise timeout under [discovery] in uthunk.ini";
    if (failure.key.empty()) {
        return (failure.may_be_early ? wait + ". Else " : "") + "send this file with a bug report";
    }
    return (failure.may_be_early ? wait + ". Else " : "") + advice_on(failure.key, given);
}

std::string advice_for(const engine::Binding& found, const engine::Overrides& given) {
    const auto missing = engine::missing_features(found);
    return missing.empty() ? "nothing, since every feature is on"
                           : fmt::format("if a mod needs {}, {}", missing.front().name,
                                         advice_on(missing.front().key, given));
}

void write_discovery_file(const std::filesystem::path& root, const Attempt& attempt, const Outcome& outcome) {
    std::string text =
        fmt::format("; uthunk {} for {}, in {}\n; {}\n{}", version, os::is_windows ? "Windows" : "Linux",
                    os::to_utf8(os::program_file().filename()), outcome.text, attempt.report.text());
    for (const auto& sentences : {attempt.unusable, attempt.report.refusals(attempt.given)}) {
        for (const std::string& sentence : sentences) {
            text += fmt::format("; {}.\n", sentence);
        }
    }
    if (outcome.found != nullptr) {
        for (const auto& [name, key] : engine::missing_features(*outcome.found)) {
            text += fmt::format("; Off: {}, for want of {}.\n", name, key);
        }
    }
    text += fmt::format("; Next: {}.\n", outcome.next);

    try {
        mods::write_whole(root / "logs" / "discovery.txt", without_folders(text, root));
    } catch (const Error& error) {
        base::log(base::Level::warning, fmt::format("could not write {}", error.what()));
    }
}

} // namespace uthunk::loader
