"""Writes the workbooks in this folder, each with another library."""

import datetime as dt
import io

import openpyxl
import pandas as pd
import polars as pl
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

NODES = """id,label,split,age,region
a,café,train,31.5,north
b,fraud,train,-2,south
c,café,val,,north
d,fraud,test,1250.25,
e,,,7,south east
f,café,test,0.5,south
"""
EDGES = "source,target,weight\na,b,1\na,d,4\nb,c,2.5\nc,d,1\ne,f,1\n"

# A value and its number format.
VALUES = [
    (7.0, "0.00"),
    (0.123456789012345, "0%"),
    (123456789012345, "General"),
    (12345678901234567890, "0"),
    (501, "00000"),
    (12.5, '0.0 "days"'),
    (3, "[Red]#,##0.00 USD"),
    ("007", "General"),
    (True, "General"),
    (dt.date(2024, 12, 31), "mm-dd-yy"),
    (dt.date(2024, 12, 31), "[$-407]mmmm"),
    (dt.datetime.fromisoformat("2024-12-31 23:59:59"), "dd/mm/yyyy"),
    (dt.datetime.fromisoformat("2024-12-31 23:59:59.250"), "yyyy-mm-dd hh:mm:ss.000"),
    (dt.time(23, 59, 59), "h:mm AM/PM"),
    (dt.timedelta(days=2, minutes=90), "[h]:mm:ss"),
]

pl.read_csv(io.StringIO(NODES)).write_excel("polars.xlsx", position="B3")

with pd.ExcelWriter("pandas.xlsx", engine="openpyxl") as book:
    pd.read_csv(io.StringIO(EDGES)).set_index(["source", "target"]).to_excel(book, sheet_name="Edges", merge_cells=False)
    pd.read_csv(io.StringIO(NODES)).to_excel(book, sheet_name="Nodes", index=False)

book = openpyxl.Workbook()
book.epoch = CALENDAR_MAC_1904
book.active.append(["value"])
for row, (value, code) in enumerate(VALUES, 2):
    book.active.cell(row, 1, value).number_format = code
book.save("openpyxl-1904.xlsx")

with xlsxwriter.Workbook("xlsxwriter.xlsx") as book:
    sheet = book.add_worksheet()
    sheet.write(0, 0, "value")
    for row, (value, code) in enumerate(VALUES, 1):
        sheet.write(row, 0, value, book.add_format({"num_format": code}))

book = openpyxl.Workbook()
book.active.append(["value"])
book.active.append(["=1+1"])
book.save("openpyxl-formula.xlsx")

with xlsxwriter.Workbook("xlsxwriter-formula.xlsx") as book:
    book.add_worksheet().write_column(0, 0, ["value", "=1+1"])
