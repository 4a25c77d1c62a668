"""How far a fitted mixture can be trusted: one file a question, arrays in, frozen dataclasses out.

Each result's docstring opens with "Summary" or "Row-level". Components are counted from 0 here and from 1
wherever a person reads them. "Classes" are the K components and then the noise, if there is any.
"""
