#include "angelscript/engine_names.hpp"

#include "angelscript/reflected_types.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <angelscript_files.hpp>

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using Items = std::vector<std::string_view>;
// By the section and the row's key in lower case, as in "names actor.gettransform".
using NameRows = std::map<std::string, Items, std::less<>>;

// Calls `visit` with each part, without the blanks around it.
template <class Visit>
void split_at(std::string_view text, char separator, Visit visit) {
    while (!text.empty()) {
        std::string_view part = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
        if (!part.empty()) {
            visit(part.substr(0, part.find_last_not_of(" \r") + 1));
        }
    }
}

NameRows read_name_rows() {
    NameRows rows;
    std::string_view section;
    const auto files = embedded_files();
    const auto file = std::ranges::find(files, "engine_names.txt", &decltype(files)::value_type::first);
    split_at(file->second, '\n', [&](std::string_view line) {
        if (line.starts_with('[')) {
            section = line.substr(1, line.size() - 2);
        } else if (const std::size_t colon = line.find(':'); !line.starts_with('#') && colon != line.npos) {
            Items& items = rows[fmt::format("{} {}", section, base::lower_case(line.substr(0, colon)))];
            split_at(line.substr(colon + 1), ',', [&](std::string_view item) { items.push_back(item); });
        }
    });
    return rows;
}

const Items& name_row(std::string_view section, std::string_view key) {
    static const NameRows rows = read_name_rows();
    static const Items none;
    const auto found = rows.find(fmt::format("{} {}", section, base::lower_case(key)));
    return found != rows.end() ? found->second : none;
}

std::string row_key(engine::Function function) {
    return fmt::format("{}.{}", function.owner().name(), function.name());
}

// A running game always has the engine's own profiles, and a dump has none.
bool has_collision_settings() {
    const engine::Class profile(engine::find_object("/Script/Engine.CollisionProfile"));
    const engine::Property list = profile ? profile.find_property("Profiles") : engine::Property();
    return list && profile.default_object() &&
           engine::load<engine::TArray>(profile.default_object().address() + list.offset()).count != 0;
}

Channels channels_of_game() {
    constexpr std::int64_t first_game_channel = 14;
    Channels channels;
    const engine::Class profile(engine::find_object("/Script/Engine.CollisionProfile"));
    const engine::Property list =
        profile ? profile.find_property("DefaultChannelResponses") : engine::Property();
    if (!list || !profile.default_object()) {
        return channels;
    }
    const plan::Field field = plan::field_of(list, profile);
    const plan::Elements elements =
        plan::elements_of(field.type, profile.default_object().address() + field.offset);
    for (std::size_t index = 0; index < elements.count; ++index) {
        Channel channel;
        std::int64_t number = 0;
        for (const plan::Field& part : field.type.element->structure->fields) {
            const std::byte* value = elements[index] + part.offset;
            if (base::equal_ignoring_case(part.name, "Channel")) {
                number = plan::read_integer(part.type, value);
            } else if (base::equal_ignoring_case(part.name, "bTraceType")) {
                channel.is_trace = plan::read_bool(part.type, value);
            } else if (base::equal_ignoring_case(part.name, "Name")) {
                channel.name = engine::to_string(engine::load_name(value));
            }
        }
        channels[number - first_game_channel + 1] = channel;
    }
    return channels;
}

} // namespace

std::vector<std::pair<std::string_view, std::string_view>> embedded_files() {
    std::vector<std::pair<std::string_view, std::string_view>> files;
    files.reserve(std::size(angelscript_files));
    for (const auto& [name, text] : angelscript_files) {
        files.emplace_back(name, text);
    }
    return files;
}

std::vector<std::string> aliases_of(std::string_view path) {
    const Items& items = name_row("names", path);
    return {items.begin(), items.end()};
}

std::vector<std::string> names_of(engine::Function function) {
    std::vector<std::string> names = aliases_of(row_key(function));
    names.push_back(function.name());
    if (std::string bare = without_prefix(names.back()); bare != names.back()) {
        names.push_back(std::move(bare));
    }
    return names;
}

std::vector<std::pair<std::string, std::string>> enum_aliases(engine::Object enumeration,
                                                              const Channels& of_project) {
    // The game's own trace and object types come after the engine's, in the order of their channels.
    constexpr std::int64_t engine_traces = 2, engine_objects = 6;
    const std::string name = enumeration.name();
    std::vector<std::pair<std::string, std::string>> found;
    for (const std::string_view item : name_row("enums", name)) {
        found.emplace_back(item.substr(0, item.find('=')), item.substr(item.find('=') + 1));
    }
    if (name != "ECollisionChannel" && name != "ETraceTypeQuery" && name != "EObjectTypeQuery") {
        return found;
    }
    std::int64_t last = name == "ETraceTypeQuery" ? engine_traces : engine_objects;
    const Channels of_game = channels_of_game();
    for (const auto& [number, channel] :
         of_game.empty() && !has_collision_settings() ? of_project : of_game) {
        if (name == "ECollisionChannel") {
            found.emplace_back(channel.name, fmt::format("ECC_GameTraceChannel{}", number));
        } else if (channel.is_trace == (name == "ETraceTypeQuery")) {
            found.emplace_back(channel.name, fmt::format("{}{}", name.substr(1), ++last));
        }
    }
    return found;
}

std::optional<std::string_view> default_argument(engine::Function function, std::string_view param) {
    for (const std::string_view item : name_row("defaults", row_key(function))) {
        const std::size_t sign = std::min(item.find('='), item.size());
        if (base::equal_ignoring_case(item.substr(0, sign), param)) {
            return item.substr(std::min(sign + 1, item.size()));
        }
    }
    return std::nullopt;
}

bool has_typed_result(engine::Function function) {
    return std::ranges::any_of(name_row("typed", function.owner().name()), [&](std::string_view name) {
        return engine::name_equals(function.fname(), name);
    });
}

std::vector<engine::Class> interfaces_of(engine::Class type) {
    std::vector<engine::Class> found;
    for (const engine::ImplementedInterface& implemented : type.own_interfaces()) {
        found.emplace_back(engine::Object(implemented.type));
    }
    for (const std::string_view path : name_row("interfaces", type.name())) {
        if (const engine::Class listed(engine::find_object(path));
            listed && std::ranges::count(found, listed) == 0) {
            found.push_back(listed);
        }
    }
    return found;
}

const std::vector<std::string_view>& key_names() {
    return name_row("enums", "EKeys");
}

} // namespace uthunk::angelscript
