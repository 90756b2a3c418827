#include "loader/ue4ss_files.hpp"

#include "base/ini.hpp"
#include "base/ini_values.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "loader/ini.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <array>

namespace uthunk::loader {
namespace {

struct Translation {
    std::string_view section;
    std::string_view name;
    std::string_view key; // of uthunk.ini
};

constexpr auto member_names = std::to_array<Translation>({
    {"UObjectBase", "ObjectFlags", "object.flags"},
    {"UObjectBase", "InternalIndex", "object.index"},
    {"UObjectBase", "ClassPrivate", "object.class"},
    {"UObjectBase", "NamePrivate", "object.name"},
    {"UObjectBase", "OuterPrivate", "object.outer"},
    {"UField", "Next", "field.next"},
    {"UStruct", "SuperStruct", "struct.super"},
    {"UStruct", "Children", "struct.children"},
    {"UStruct", "ChildProperties", "struct.properties"},
    {"UStruct", "PropertiesSize", "struct.size"},
    {"UStruct", "MinAlignment", "struct.alignment"},
    {"UStruct", "Script", "struct.script"},
    {"UStruct", "PropertyLink", "struct.property_link"},
    {"UScriptStruct", "StructFlags", "struct.flags"},
    {"UClass", "ClassConstructor", "class.constructor"},
    {"UClass", "ClassFlags", "class.flags"},
    {"UClass", "ClassCastFlags", "class.cast_flags"},
    {"UClass", "ClassWithin", "class.within"},
    {"UClass", "ClassConfigName", "class.config_name"},
    {"UClass", "ClassDefaultObject", "class.default_object"},
    {"UClass", "FuncMap", "class.function_map"},
    {"UClass", "Interfaces", "class.interfaces"},
    {"UFunction", "FunctionFlags", "function.flags"},
    {"UFunction", "NumParms", "function.param_count"},
    {"UFunction", "EventGraphFunction", "function.event_graph"},
    {"UFunction", "Func", "function.exec"},
    {"UEnum", "Names", "enum.names"},
    {"FField", "ClassPrivate", "property.class"},
    {"FField", "Next", "property.next"},
    {"FField", "NamePrivate", "property.name"},
    {"FFieldClass", "Name", "field_class.name"},
    {"FFieldClass", "CastFlags", "field_class.cast_flags"},
    {"FFieldClass", "ConstructFn", "field_class.constructor"},
    {"FProperty", "ArrayDim", "property.array_dim"},
    {"FProperty", "ElementSize", "property.element_size"},
    {"FProperty", "PropertyFlags", "property.flags"},
    {"FProperty", "Offset_Internal", "property.offset"},
    {"FProperty", "PropertyLinkNext", "property.link_next"},
    {"FUObjectItem", "Object", "item.object"},
    {"FUObjectItem", "SerialNumber", "item.serial"},
    {"FUObjectArray", "UObjectCreateListeners", "object_array.create_listeners"},
    {"FUObjectArray", "MasterSerialNumber", "object_array.serial_counter"},
    {"FUObjectArray", "PrimarySerialNumber", "object_array.serial_counter"},
});

constexpr auto virtual_names = std::to_array<Translation>({
    {"UObject", "ProcessEvent", "process_event"},
    {"UEngine", "Tick", "tick"},
    {"UStruct", "InitializeStruct", "initialize_struct"},
    {"FProperty", "Identical", "identical"},
    {"FProperty", "CopyValuesInternal", "copy_values"},
    {"FProperty", "GetValueTypeHashInternal", "hash_value"},
    {"FProperty", "DestroyValueInternal", "destroy_value"},
    {"FProperty", "InitializeValueInternal", "initialize_value"},
    {"FMulticastDelegateProperty", "AddDelegate", "add_delegate"},
    {"FMalloc", "Malloc", "malloc"},
    {"FMalloc", "Realloc", "realloc"},
    {"FMalloc", "Free", "free"},
});

// Each section of VTableLayout.ini lists the destructor and then the virtuals that its class adds.
class VirtualLists {
public:
    explicit VirtualLists(const base::IniFile& file) {
        for (const base::IniLine& line : file.lines()) {
            const std::string name = base::fold_ini_name(line.text.substr(0, line.text.find_first_of(";#")));
            if (!name.empty() && !name.starts_with('[')) {
                lists_[std::string(line.section)].push_back(name);
            }
        }
    }

    // As MSVC numbers it. None if the file lacks the function, or a list of one of its class's ancestors.
    [[nodiscard]] std::optional<int> slot_of(std::string_view section, std::string_view function) const {
        const std::vector<std::string>& list = list_of(section);
        const auto found = std::ranges::find(list, base::fold_ini_name(function));
        auto slot = static_cast<int>(found - list.begin());
        // FMalloc's base has no list. UE4SS takes it to have one virtual.
        slot += section == "FMalloc" ? 1 : 0;
        for (std::string_view base = base_of(section); !base.empty(); base = base_of(base)) {
            if (list_of(base).empty()) {
                return std::nullopt;
            }
            slot += static_cast<int>(list_of(base).size()) - 1;
        }
        return found != list.end() ? std::optional(slot) : std::nullopt;
    }

private:
    [[nodiscard]] const std::vector<std::string>& list_of(std::string_view section) const {
        static const std::vector<std::string> none;
        const auto found = lists_.find(base::fold_ini_name(section));
        return found != lists_.end() ? found->second : none;
    }

    [[nodiscard]] std::string_view base_of(std::string_view section) const {
        const std::map<std::string_view, std::string_view> bases{
            {"UObjectBaseUtility", "UObjectBase"},
            {"UObject", "UObjectBaseUtility"},
            {"UEngine", "UObject"},
            {"UField", "UObject"},
            {"UStruct", "UField"},
            {"FProperty", list_of("FField").empty() ? "UField" : "FField"},
            {"FMulticastDelegateProperty", "FProperty"}};
        const auto found = bases.find(section);
        return found != bases.end() ? found->second : "";
    }

    std::map<std::string, std::vector<std::string>> lists_;
};

class Reader {
public:
    Reader(std::span<const std::filesystem::path> folders, engine::Overrides& overrides)
        : folders_(folders), overrides_(overrides) {}

    void read(std::string_view name, void (Reader::*take)(const base::IniFile&)) {
        name_ = name;
        try {
            if (const auto file = find_file()) {
                (this->*take)(base::IniFile::read(*file));
            }
        } catch (const Error& error) {
            problems.push_back(fmt::format("{} is left out: {}", name_, error.what()));
        }
    }

    void take_members(const base::IniFile& file) {
        for (const auto& [section, name, key] : member_names) {
            // UE4SS has -1 for a member that a build lacks, and a bit-field's place after a colon.
            const std::string text = value_of(file, section, name);
            try {
                if (!text.empty() && text != "-1") {
                    overrides_.proposals[key] = {parse_number(name, text.substr(0, text.find(':'))), name_};
                }
            } catch (const Error& error) {
                problems.push_back(fmt::format("{}:{} is left out: {}", name_,
                                               file.last(section, name)->number, error.what()));
            }
        }
    }

    void take_virtuals(const base::IniFile& file) {
        const VirtualLists lists(file);
        for (const auto& [section, name, key] : virtual_names) {
            if (const auto slot = lists.slot_of(section, name)) {
                overrides_.proposals[key] = {*slot + engine::destructor_slots - 1, name_};
            }
        }
    }

    void take_version(const base::IniFile& file) {
        const std::string major = value_of(file, "EngineVersionOverride", "MajorVersion");
        const std::string minor = value_of(file, "EngineVersionOverride", "MinorVersion");
        if (!major.empty() || !minor.empty()) {
            engine::Overrides parsed;
            parsed.set_version(fmt::format("{}.{}", parse_number("MajorVersion", major),
                                           parse_number("MinorVersion", minor)));
            overrides_.proposed_version = parsed.version != &engine::ue3_layout() ? parsed.version : nullptr;
        }
    }

    std::vector<std::string> problems;

private:
    static std::string value_of(const base::IniFile& file, std::string_view section, std::string_view key) {
        const base::IniLine* line = file.last(section, key);
        return line != nullptr ? base::read_ini_word(line->value).text : "";
    }

    // In any letter case, as on Windows, where these files come from.
    [[nodiscard]] std::optional<std::filesystem::path> find_file() const {
        for (const std::filesystem::path& folder : folders_) {
            std::error_code missing;
            for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
                if (base::equal_ignoring_case(os::to_utf8(entry.path().filename()), name_)) {
                    return entry.path();
                }
            }
        }
        return std::nullopt;
    }

    std::span<const std::filesystem::path> folders_;
    engine::Overrides& overrides_;
    std::string name_; // of the file that is being read
};

} // namespace

std::vector<std::string> read_ue4ss_files(std::span<const std::filesystem::path> folders,
                                          engine::Overrides& overrides) {
    Reader reader(folders, overrides);
    reader.read("MemberVariableLayout.ini", &Reader::take_members);
    reader.read("VTableLayout.ini", &Reader::take_virtuals);
    reader.read("UE4SS-settings.ini", &Reader::take_version);
    return std::move(reader.problems);
}

} // namespace uthunk::loader
