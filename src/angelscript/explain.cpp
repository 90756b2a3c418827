#include "angelscript/explain.hpp"

#include "angelscript/library/source.hpp"
#include "angelscript/reflected_types.hpp"

namespace uthunk::angelscript {

std::string explain(const std::vector<SourceFile>& sources) {
    ReflectedTypes types;
    std::vector<SourceFile> all = sources;
    all.push_back(LibrarySource(sources, types, {}).file());
    Faults faults;
    const Module module = preprocess(all, types, {}, faults);
    std::erase_if(faults.errors, [&](const Diagnostic& error) { return error.file != sources[0].name; });
    if (!faults.errors.empty()) {
        throw Error(faults.text(sources));
    }
    return to_string(module, module.sections[0]);
}

} // namespace uthunk::angelscript
