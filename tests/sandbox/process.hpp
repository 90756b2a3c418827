// Files, pipes and child processes, on Linux and Windows. Paths are UTF-8.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace view {

std::filesystem::path native_path(const std::string& path);
std::string read_file(const std::string& path);

// Its name has a space and letters from outside ASCII.
class TemporaryFile {
public:
    explicit TemporaryFile(const std::string& content);
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile();

    std::string path;
};

// Children inherit its reading end only.
class Pipe {
public:
    Pipe();
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe();

    [[nodiscard]] std::string inherited_end() const;
    void write(const std::string& bytes) const;
    [[nodiscard]] char read() const;
    void close_writer();

private:
    int ends_[2]{};
};

// Its standard output and error go into one file.
class Process {
public:
    Process(const std::string& executable, const std::vector<std::string>& arguments);

    // Waits for it. Such as "2: the message".
    [[nodiscard]] std::string outcome() const;

private:
    TemporaryFile log_{""};
    std::intptr_t id_ = 0;
};

} // namespace view
