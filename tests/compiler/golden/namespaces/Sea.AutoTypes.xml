<Types Namespace="Sea">
    <Enum Name="Kind">
        <Value Name="Raft"/>
    </Enum>
</Types>
