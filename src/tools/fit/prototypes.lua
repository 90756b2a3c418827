-- Reads what string.dump gives in Lua 5.4.

---@class Prototype
---@field source string
---@field first_line integer
---@field parameter_count integer
---@field code integer[]
---@field lines integer[] of each instruction
---@field constants table<integer, string> from 0: only the strings
---@field upvalues { is_register: boolean, index: integer }[]
---@field children Prototype[]

local HEADER_SIZE, ABSOLUTE_LINE = 32, -0x80
local INTEGER, FLOAT, STRING = 3, 19, 4

---@param chunk function
---@return Prototype
return function(chunk)
    local bytes, at = string.dump(chunk), HEADER_SIZE + 1

    local function read(format)
        local value
        value, at = string.unpack(format, bytes, at)
        return value
    end
    local function read_size()
        local size, byte = 0, 0
        while byte < 0x80 do
            byte = read("B")
            size = size << 7 | byte & 0x7F
        end
        return size
    end
    local function read_text()
        local size = read_size()
        return size > 0 and read("c" .. size - 1) or nil
    end
    local function read_list(read_entry)
        local list = {}
        for index = 1, read_size() do
            list[index] = read_entry(index)
        end
        return list
    end

    ---@return integer[]
    local function read_lines(line)
        local lines, absolute = read_list(function() return read("b") end), {}
        read_list(function()
            local index = read_size() + 1
            absolute[index] = read_size()
        end)
        for index, step in ipairs(lines) do
            line = step == ABSOLUTE_LINE and absolute[index] or line + step
            lines[index] = line
        end
        return lines
    end

    local function read_prototype(outer_source)
        local prototype = { source = read_text() or outer_source, constants = {} }
        prototype.first_line = read_size()
        read_size()
        prototype.parameter_count = read("Bxx")
        prototype.code = read_list(function() return read("I4") end)
        read_list(function(index)
            local tag = read("B")
            prototype.constants[index - 1] = tag & 0xF == STRING and read_text() or nil
            at = at + ((tag == INTEGER or tag == FLOAT) and 8 or 0)
        end)
        prototype.upvalues = read_list(function()
            local is_register = read("B") == 1
            return { is_register = is_register, index = read("Bx") }
        end)
        prototype.children = read_list(function() return read_prototype(prototype.source) end)
        prototype.lines = read_lines(prototype.first_line)
        read_list(function() return read_text(), read_size(), read_size() end)
        read_list(read_text)
        return prototype
    end

    return read_prototype("?")
end
