-- The methods of data tables, over ue.rows.

local objects = require("dialects.ue4ss.objects")
local structs = require("dialects.ue4ss.structs")
local wrappers = require("dialects.ue4ss.wrappers")

local UDataTable, check, check_text = objects.UDataTable, objects.check, wrappers.check_text

---@type table<userdata, table<string, userdata>> by data table
local rows_of = objects.cache(ue.rows)

---@return userdata?
function UDataTable:GetRowStruct()
    return check(self).RowStruct and objects.wrap(check(self).RowStruct)
end

---@return string[]
function UDataTable:GetRowNames()
    local names = {}
    for name in pairs(check(self).RowStruct and rows_of[check(self)] or {}) do
        names[#names + 1] = name
    end
    return names
end

---@param name string|userdata
---@return userdata?
function UDataTable:FindRow(name)
    local row = rows_of[check(self)][check_text(name, 1)]
    return row and structs.wrap(check(self).RowStruct, row)
end

---The row replaces all of an earlier one, also the fields that it leaves out.
---@param name string|userdata
---@param row table|userdata
function UDataTable:AddRow(name, row)
    local rows, struct = rows_of[check(self)], check(self).RowStruct
    rows[check_text(name, 1)] = ue.struct(struct, structs.write(struct, row))
end

---@param name string|userdata
function UDataTable:RemoveRow(name)
    rows_of[check(self)][check_text(name, 1)] = nil
end

---@param visit fun(name: string, row: userdata): boolean?
function UDataTable:ForEachRow(visit)
    for _, name in ipairs(self:GetRowNames()) do
        local row = self:FindRow(name)
        if row and visit(name, row) == true then
            break
        end
    end
end

function UDataTable:EmptyTable()
    self:ForEachRow(function(name) self:RemoveRow(name) end)
end

---@return table<string, userdata>?
function UDataTable:GetRowMap()
    local rows = {}
    self:ForEachRow(function(name, row) rows[name] = row end)
    return check(self).RowStruct and rows
end

---@return { Name: string, Data: userdata }[]
function UDataTable:GetAllRows()
    local rows = {}
    self:ForEachRow(function(name, row) rows[#rows + 1] = { Name = name, Data = row } end)
    return rows
end

objects.metamethods.UDataTable = {
    __len = function(self) return check(self).RowStruct and #rows_of[check(self)] or 0 end,
}
