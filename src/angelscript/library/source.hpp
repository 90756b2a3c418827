#pragma once

// The part of the library that is written in AngelScript, in the .as files of this folder. A mod's scripts
// are compiled with just those of its declarations that they may use.

#include "angelscript/preprocessor/preprocessor.hpp"

namespace uthunk::angelscript {

// The declarations that do not compile in this game, by their numbers, each with its error.
using Unavailable = std::map<std::size_t, std::string>;

class LibrarySource {
public:
    LibrarySource(const std::vector<SourceFile>& sources, EngineTypes& engine,
                  const Unavailable& unavailable);

    [[nodiscard]] const SourceFile& file() const { return file_; }
    // Whether the namespace has a function of that name.
    [[nodiscard]] bool declares(std::string_view scope, std::string_view name) const;
    // The number of the declaration on that line of the file.
    [[nodiscard]] std::size_t declaration_at(int line) const;
    // The names that the scripts have and this game cannot, each with the reason.
    [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& absences() const {
        return absences_;
    }

private:
    SourceFile file_{std::string(library_file), ""};
    std::map<int, std::size_t> by_line_;
    Words declared_;
    std::vector<std::pair<std::string, std::string>> absences_;
};

} // namespace uthunk::angelscript
