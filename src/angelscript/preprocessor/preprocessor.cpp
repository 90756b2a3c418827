#include "angelscript/preprocessor/passes.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

// For a file that cannot be read. Whatever follows another word may be a name that it declares.
void note_declared_names(Project& project, std::string_view text) {
    std::string_view before = " ";
    for_each_piece(text.substr(0, max_file_size), [&](std::string_view piece) {
        if ((is_word_letter(before[0]) || before == ">" || before == "&") && is_word_letter(piece[0]) &&
            !is_keyword(piece) && project.category(piece) == Category::unknown) {
            project.faults.broken.emplace(piece);
        }
        before = piece;
    });
}

} // namespace

const KnownType* Project::find(std::string_view type) const {
    const auto own = types.find(type);
    return own != types.end() ? &own->second.known : engine.find(type);
}

Category Project::category(std::string_view type) const {
    const auto is_any = [type](std::initializer_list<std::string_view> list) {
        return std::ranges::find(list, type) != list.end();
    };
    if (is_any({"void", "bool", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32",
                "uint64", "float", "double"})) {
        return Category::primitive;
    }
    if (is_any({"FString", "FName", "FText"}) || is_template_name(type)) {
        return Category::structure;
    }
    const KnownType* known = find(type);
    return known != nullptr ? known->category : Category::unknown;
}

bool Project::has_member(std::string_view type, Members kind, std::string_view name) const {
    for (const KnownType* known = find(type); known != nullptr; known = find(type = known->parent)) {
        const auto gained = mixins.find(type);
        for (const KnownType* source : {known, gained != mixins.end() ? &gained->second : known}) {
            const auto found = (source->*kind).find(name);
            if (found != (source->*kind).end() && !(found->second.yields && globals.contains(name))) {
                return true;
            }
        }
    }
    return false;
}

TypeName Project::parameter_type(TypeName type) const {
    const Category kind = category(type.name);
    if (type.reference == Reference::none &&
        (kind == Category::structure || kind == Category::delegate || kind == Category::event)) {
        type.is_const = true;
        type.reference = Reference::in;
    }
    // Only `&in` takes an argument that has to be converted.
    const bool converts = kind == Category::primitive || kind == Category::enumeration ||
                          type.name == "FName" || type.name == "FString" || type.name == "TSubclassOf" ||
                          type.name.ends_with("Ptr");
    if (type.reference == Reference::in_out && type.is_const && converts) {
        type.reference = Reference::in;
    }
    return type;
}

void condense(File& file) {
    for (const Chunk& chunk : file.chunks) {
        file.section.code += chunk.text;
    }
    if (!file.section.code.ends_with('\n')) {
        file.section.code += '\n';
    }
    file.section.code += file.generated;
}

Module preprocess(const std::vector<SourceFile>& sources, EngineTypes& engine, const Settings& settings) {
    Faults faults;
    Module module = preprocess(sources, engine, settings, faults);
    if (!faults.errors.empty()) {
        throw Error(faults.text(sources));
    }
    return module;
}

Module preprocess(const std::vector<SourceFile>& sources, EngineTypes& engine, const Settings& settings,
                  Faults& faults) {
    Project project{engine, faults};
    std::vector<File> files;
    std::vector<const SourceFile*> unreadable;
    for (const SourceFile& source : sources) {
        File& file = files.emplace_back(File{.section = {source.name, ""}});
        if (!faults.attempt(source.name, 1,
                            [&] { parse_into_chunks(file, apply_conditions(file, source, settings)); })) {
            file.chunks.clear();
            unreadable.push_back(&source);
        }
    }
    for (const SourceFile* source : unreadable) {
        note_declared_names(project, source->text);
    }
    for (const auto pass : {detect_types, unqualify_types, analyze_classes, process_macros, process_delegates,
                            resolve_overrides}) {
        for (File& file : files) {
            pass(project, file);
        }
    }
    for (File& file : files) {
        for (const auto& listener : settings.on_process_chunks) {
            file.section.file != library_file ? listener(file.section.file, file.chunks) : void();
        }
    }
    for (File& file : files) {
        const bool is_lowered = faults.attempt(file.section.file, 1, [&] {
            lower_chunks(project, file);
            condense(file);
            lower_range_for(file.section);
            lower_assets(project, file.section);
        });
        if (!is_lowered) {
            note_declared_names(project, sources[static_cast<std::size_t>(&file - files.data())].text);
            file.section = {file.section.file, ""};
        }
    }
    Module module;
    for (File& file : files) {
        for (const auto& listener : settings.on_post_process_code) {
            file.section.file != library_file ? listener(file.section.file, file.section.code) : void();
        }
        module.sections.push_back(std::move(file.section));
    }
    std::map<std::pair<std::size_t, std::size_t>, Type*> parents_first;
    for (auto& [name, type] : project.types) {
        parents_first[{type.ancestors, type.order}] = &type.description;
    }
    for (const auto& [rank, type] : parents_first) {
        module.types.push_back(std::move(*type));
    }
    module.globals = std::move(project.globals);
    module.names.resize(project.names.size());
    for (const auto& [name, number] : project.names) {
        module.names[number] = name;
    }
    return module;
}

} // namespace uthunk::angelscript
