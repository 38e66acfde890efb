"""Writes SAS tables and catalogues with ReadStat's own writer, which no Python package binds."""

import ctypes
import ctypes.util
from ctypes import c_char, c_char_p, c_double, c_long, c_size_t, c_ssize_t, c_void_p

STRING, DOUBLE = 0, 5


def call(name, *arguments):
    function = getattr(ctypes.CDLL(ctypes.util.find_library("readstat")), f"readstat_{name}")
    function.restype = c_void_p
    return c_void_p(function(*(c_char_p(a.encode()) if isinstance(a, str) else a for a in arguments)))


def write(path, fill):
    pieces = []

    @ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_size_t, c_void_p)
    def keep(data, size, _):
        pieces.append(ctypes.string_at(data, size))
        return size

    writer = call("writer_init")
    call("set_data_writer", writer, keep)
    fill(writer)
    call("end_writing", writer)
    call("writer_free", writer)
    path.write_bytes(b"".join(pieces))


def write_table(path, frame, formats):
    """NaN is written as the special missing value .R."""

    def fill(writer):
        variables = []
        for name, column in frame.items():
            kind = DOUBLE if column.dtype.kind in "if" else STRING
            variables.append(call("add_variable", writer, name, kind, c_size_t(8 if kind == DOUBLE else 32)))
            call("variable_set_format", variables[-1], formats.get(name, ""))
        call("begin_writing_sas7bdat", writer, None, c_long(len(frame)))
        for row in frame.itertuples(index=False):
            call("begin_row", writer)
            for variable, cell in zip(variables, row, strict=True):
                if isinstance(cell, str):
                    call("insert_string_value", writer, variable, cell)
                elif cell != cell:
                    call("insert_tagged_missing_value", writer, variable, c_char(b"R"))
                else:
                    call("insert_double_value", writer, variable, c_double(cell))
            call("end_row", writer)

    write(path, fill)


def write_catalogue(path, label_sets):
    def fill(writer):
        for name, labels in label_sets.items():
            label_set = call("add_label_set", writer, DOUBLE, name)
            for code, label in labels.items():
                call("label_double_value", label_set, c_double(code), label)
        call("begin_writing_sas7bcat", writer, None)

    write(path, fill)
