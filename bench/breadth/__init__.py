"""Every operator, function family and statement, at several sizes and through both interfaces."""
